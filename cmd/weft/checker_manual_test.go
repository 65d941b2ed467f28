package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/inspect"
)

func TestReportsOfTheCheckersManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/checker.md")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	examples := regexp.MustCompile("(?s)```c\n(// (\\S+)\n.*?)```\n\n    \\$ weft ([^\n]*)\n(.*?\n)\n\\S").FindAllStringSubmatch(string(manual), -1)
	require.Len(t, examples, strings.Count(string(manual), "$ weft"))
	for _, example := range examples {
		source, name, command, want := example[1], example[2], example[3], example[4]
		require.NoError(t, os.WriteFile(name, []byte(source), 0o644))
		status, stdout, stderr := weft(t, strings.Fields(command)...)
		assert.Equal(t, inspect.ExitStatus, status)
		assert.Equal(t, regexp.MustCompile(`(?m)^    `).ReplaceAllString(want, "")+"\n", stderr+stdout)
	}
}
