package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachWayToEndHasItsOutcome(t *testing.T) {
	o := options{logs: t.TempDir(), vendors: "/drivers", jobs: 5, timeout: 2 * time.Second}
	shell := func(name, script string) test {
		return test{name: "group/" + name, command: []string{"sh", "-c", script}, judge: judgePiglit}
	}
	results, err := o.runAll(t.Context(), []test{
		shell("a", `test $OCL_ICD_VENDORS = /drivers && echo 'PIGLIT: {"result": "pass" }'`),
		shell("b", `echo 'PIGLIT: {"result": "skip" }'`),
		shell("c", "echo wrong"),
		shell("d", "kill -SEGV $$"),
		shell("e", "exec sleep 60"),
	})
	require.NoError(t, err)
	for i, want := range outcomes {
		assert.Equal(t, want, results[i].outcome)
	}
	log, err := os.ReadFile(filepath.Join(o.logs, "group", "c.log"))
	require.NoError(t, err)
	assert.Equal(t, "wrong\n", string(log))

	report, surprises := summarize(results, map[string]outcome{"group/a": fail, "group/b": skip, "group/c": fail, "group/d": crash})
	assert.Equal(t, 2, surprises)
	assert.Contains(t, report, "pass group/a  # expected: fail\nhang group/e  # expected: pass\n")
}

func TestListsOfExpectedOutcomes(t *testing.T) {
	for _, suite := range []string{"piglit", "cts"} {
		_, err := readExpected("../../expected/" + suite + ".txt")
		assert.NoError(t, err)
	}
	path := filepath.Join(t.TempDir(), "list.txt")
	require.NoError(t, os.WriteFile(path, []byte("# why\r\nskip a/b # reason\r\nbroken a/c\r\n"), 0o644))
	_, err := readExpected(path)
	assert.ErrorContains(t, err, "list.txt:3: ")
}
