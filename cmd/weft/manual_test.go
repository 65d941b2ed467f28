package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// enterCopyOfExamples makes the paths in the manual work, in a folder that may be written to.
func enterCopyOfExamples(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(folder, "examples"), os.DirFS(examples)))
	t.Chdir(folder)
}

// smaller divides large sizes, such as 640x480, by 16.
func smaller(command string) string {
	return regexp.MustCompile(`[:x]\d{3,}(x\d{3,})+`).ReplaceAllStringFunc(command, func(shape string) string {
		return regexp.MustCompile(`\d+`).ReplaceAllStringFunc(shape, func(size string) string {
			n, _ := strconv.Atoi(size)
			return fmt.Sprint(max(n/16, 1))
		})
	})
}

func TestEachExampleRunsAsItsCommentSays(t *testing.T) {
	enterCopyOfExamples(t)
	paths, err := filepath.Glob("examples/*.cl")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		commands := regexp.MustCompile(`(?m)^//   weft (.*)`).FindAllStringSubmatch(string(source), -1)
		assert.NotEmpty(t, commands, path)
		for _, command := range commands {
			status, _, stderr := weft(t, strings.Fields(smaller(command[1]))...)
			assert.Equal(t, strings.Contains(command[1], "--check"), status != 0, "%s\n%s", command[1], stderr)
		}
	}
}

func TestCommandsOfTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/command.md")
	require.NoError(t, err)
	enterCopyOfExamples(t)
	sessions := regexp.MustCompile(`(?m)^    \$ weft (.*)\n((?:    [^$].*\n)*)`).FindAllStringSubmatch(string(manual), -1)
	require.NotEmpty(t, sessions)
	for _, session := range sessions {
		_, stdout, stderr := weft(t, strings.Fields(smaller(session[1]))...)
		assert.Equal(t, regexp.MustCompile(`(?m)^    `).ReplaceAllString(session[2], ""), stdout+stderr)
	}
}
