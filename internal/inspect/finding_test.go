package inspect

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/internal/ir"
)

// findingAt returns a finding at the first "!" of a source.
func findingAt(source string) Finding {
	pos := &ir.Pos{File: &ir.File{Name: "k.cl", Text: []byte(source)}, Offset: uint32(strings.Index(source, "!"))}
	return Finding{Kind: DataRace, Message: "m", Place: PlaceOf(pos), Count: 1}
}

func TestSourceLinesAreShownSafely(t *testing.T) {
	long := strings.Repeat("x", 100)
	for source, want := range map[string]string{
		"a\r\n\tb!\r\nc":              "     2 |     b!\n       |      ^",
		"/* é */!\x1b[2J":             "     1 | /* é */!\ufffd[2J\n       |        ^",
		"y" + long + "!" + long + "y": "     1 | ..." + long + "!" + long[1:] + "...\n       | " + strings.Repeat(" ", 103) + "^",
	} {
		_, excerpt, _ := strings.Cut(findingAt(source).String(), "\n")
		assert.Equal(t, want, excerpt)
	}
}

func TestRepeatsFold(t *testing.T) {
	var news []bool
	s := NewSession(Options{Report: func(_ Finding, isNew bool) { news = append(news, isNew) }})
	s.Add(findingAt("a!"), findingAt("b!"), findingAt("a!"))
	assert.Equal(t, []bool{true, true, false}, news)
	assert.Equal(t, "k.cl:1:2: error: m [data-race]\n     1 | a!\n       |  ^\n  This happened 2 times.", s.Findings()[0].String())
	assert.Len(t, s.TakeFindings(), 2)
	assert.Empty(t, s.Findings())
}
