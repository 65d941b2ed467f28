package conformance

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/testenv"
)

func TestImportsRunOneWay(t *testing.T) {
	const module = "github.com/weftcl/weft/"
	layer := func(path string) int {
		for i, prefixes := range [][]string{{"cmd", "icd", "conformance"}, {"runtime"}, {"clc", "exec"}} {
			for _, prefix := range prefixes {
				if strings.HasPrefix(path, prefix) {
					return i
				}
			}
		}
		return 3
	}
	testenv.NeedGo(t)
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		from := strings.TrimPrefix(paths[0], module)
		for _, path := range paths[1:] {
			if to, ours := strings.CutPrefix(path, module); ours {
				assert.LessOrEqual(t, layer(from), layer(to), "%s imports %s", from, to)
				assert.False(t, layer(from) == 2 && layer(to) == 2 && from[0] != to[0], "%s imports %s", from, to)
			}
		}
	}
}

func TestManualListsTheFeatureTable(t *testing.T) {
	manual, err := os.ReadFile("../docs/conformance.md")
	require.NoError(t, err)
	var listed, offered []string
	for row := range strings.Lines(string(manual)) {
		if strings.HasPrefix(row, "| yes |") {
			listed = append(listed, regexp.MustCompile(`\w+_\w+`).FindAllString(row, -1)...)
		}
	}
	for _, f := range feature.Of(feature.PlatformExtension | feature.HostExtension | feature.LanguageExtension | feature.LanguageFeature) {
		offered = append(offered, f.Name)
	}
	assert.ElementsMatch(t, offered, listed)
}
