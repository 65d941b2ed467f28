//go:build linux

package icd

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/inspect"
)

// outcome runs a program that may fail.
func (p *program) outcome() (status int, stdout, stderr string) {
	var out, errs strings.Builder
	p.Stdout, p.Stderr = &out, &errs
	err := p.Run()
	require.NotNil(p.t, p.ProcessState, err)
	return p.ProcessState.ExitCode(), out.String(), errs.String()
}

func TestFindingsFailTheApplication(t *testing.T) {
	assert.Equal(t, "goodbye", scenario(t, "fill_four", "4", "0").with("WEFT_CHECK=1").output())
	for own, want := range map[string]int{"0": inspect.ExitStatus, "3": 3} {
		status, stdout, stderr := scenario(t, "fill_four", "5", own).with("WEFT_CHECK=1").outcome()
		assert.Equal(t, want, status)
		assert.Equal(t, "goodbye", stdout)
		assert.Equal(t, 1, strings.Count(stderr, "write of out[4] is out of bounds"), stderr)
	}
}

func TestExecChecksChildProcesses(t *testing.T) {
	host, weft, report := scenario(t, "").Path, weftCommand(t), filepath.Join(t.TempDir(), "findings.json")
	check := func(script string) (status int, stderr string, findings []inspect.Finding) {
		status, _, stderr = application(t, weft, "exec", "--check", "--json", report, "--", "sh", "-c", script, host).outcome()
		text, err := os.ReadFile(report)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &findings))
		return status, stderr, findings
	}
	status, stderr, findings := check(`"$0" fill_four 5 0; "$0" fill_four 6 0; true`)
	assert.Equal(t, inspect.ExitStatus, status)
	assert.Contains(t, stderr, "out-of-bounds in kernel run, 9 times")
	require.Len(t, findings, 1)
	assert.Equal(t, &inspect.Object{Name: "out", Space: "global", Size: 16, Offset: 16, Index: 4, Length: 4}, findings[0].Object)

	for script, want := range map[string]int{`"$0" fill_four 4 0`: 0, `"$0" fill_four 4 7`: 7} {
		status, stderr, findings = check(script)
		assert.Equal(t, want, status)
		assert.Empty(t, stderr)
		assert.Equal(t, []inspect.Finding{}, findings)
	}
}
