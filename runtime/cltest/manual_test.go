//go:build !wasm

package cltest_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/testenv"
)

const weftModule = "github.com/weftcl/weft"

// TestManualInAModuleOfItsOwn saves the files of docs/testing.md outside the checkout, and runs its commands
// there without cgo.
func TestManualInAModuleOfItsOwn(t *testing.T) {
	testenv.NeedGo(t)
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(checkout, name))
		require.NoError(t, err)
		return strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	manual := read("docs/testing.md")
	t.Chdir(t.TempDir())
	// Weft's own requirements are in the module cache already, so nothing is downloaded.
	write(t, "go.mod", strings.Replace(read("go.mod"), weftModule, "example.com/kernels", 1)+
		"\nrequire "+weftModule+" v0.0.0\n\nreplace "+weftModule+" => "+strconv.Quote(checkout)+"\n")
	write(t, "go.sum", read("go.sum"))
	for _, block := range regexp.MustCompile("(?s)```\\w+\n(// (\\S+)\n.*?)```").FindAllStringSubmatch(manual, -1) {
		write(t, block[2], block[1])
	}

	ran := 0
	for _, block := range regexp.MustCompile("(?s)```console\n\\$ (.*?)```").FindAllStringSubmatch(manual, -1) {
		for step := range strings.SplitSeq(block[1], "$ ") {
			command, want, _ := strings.Cut(step, "\n")
			output, err := runWithoutCgo(command)
			assert.Equal(t, strings.Contains(want, "FAIL"), err != nil, "%s\n%s", command, output)
			assert.Contains(t, regexp.MustCompile(`(?m) \([\d.]+s\)$| +$`).ReplaceAllString(output, ""), want)
			ran++
		}
	}
	assert.Equal(t, 3, ran)
	output, err := runWithoutCgo("go test -run ^$ -bench . -benchtime 2x")
	assert.NoError(t, err)
	assert.Regexp(t, `BenchmarkSaxpy\S*\s+2\s`, output)
}

func runWithoutCgo(command string) (output string, err error) {
	words, env := strings.Fields(command), []string{"CGO_ENABLED=0", "GOWORK=off", "GOOS=", "GOARCH="}
	if strings.Contains(words[0], "=") {
		folder, _ := os.Getwd() // the test has just entered it
		words, env = words[1:], append(env, strings.ReplaceAll(words[0], "$PWD", folder))
	}
	if words[0] == "weft" {
		words = append([]string{"go", "run", weftModule + "/cmd/weft"}, words[1:]...)
	}
	process := exec.Command(words[0], words[1:]...)
	process.Env = append(process.Environ(), env...)
	text, err := process.CombinedOutput()
	return string(text), err
}
