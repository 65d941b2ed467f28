package conformance

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/feature"
)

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
