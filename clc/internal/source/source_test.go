package source

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/internal/ir"
)

func addFile(log *Log, name, text string) *File {
	return log.Set.AddFile(&ir.File{Name: name, Text: []byte(text)}, NoPos)
}

func TestPositions(t *testing.T) {
	log := NewLog()
	a, b := addFile(log, "a", "x\ny"), addFile(log, "b", "\n\n z\n")
	macro := &Macro{Name: "M", Body: []Pos{a.Base, a.Base + 2}}
	outer := log.Set.AddExpansion(macro, b.Base+3)
	inner := log.Set.AddExpansion(macro, outer+1)
	for pos, want := range map[Pos]string{
		NoPos: "<unknown>", a.Base: "a:1:1", a.Base + 3: "a:2:2", b.Base: "b:1:1", b.Base + 5: "b:4:1", inner + 1: "b:3:2",
	} {
		assert.Equal(t, want, log.Set.IR(pos).String())
	}
}

func TestExcerpts(t *testing.T) {
	log := NewLog()
	f := addFile(log, "a", "é\t\x1b\xff x\r\n"+strings.Repeat("y", 1000))
	log.Errorf(f.Base+6, "bad %s", "\x00").Note(NoPos, "why")
	log.Warnf(f.Base+500, "long")
	reach := strings.Repeat("y", excerptReach)
	assert.Equal(t, "a:1:7: error: bad \ufffd\né\t\ufffd\ufffd x\n \t   ^\nnote: why\n"+
		"a:2:492: warning: long\n..."+reach+reach+"...\n"+strings.Repeat(" ", 3+excerptReach)+"^\n", log.String())
}

func TestWarningOptions(t *testing.T) {
	for want, log := range map[string]*Log{
		"warning: odd\n":         {},
		"error: odd [-Werror]\n": {WarningsAreErrors: true},
		"":                       {WarningsAreErrors: true, NoWarnings: true},
	} {
		log.Set = &Set{}
		log.Warnf(NoPos, "odd")
		assert.Equal(t, want, log.String())
		assert.Equal(t, strings.HasPrefix(want, "error"), log.Failed())
	}
}

func TestLogIsCapped(t *testing.T) {
	log := NewLog()
	for range 150 {
		log.Warnf(NoPos, "odd")
		log.Errorf(NoPos, "bad").Note(NoPos, "why")
	}
	assert.Len(t, log.Diagnostics, MaxErrors+MaxWarnings)
	assert.Contains(t, log.String(), "50 more warnings are not shown\nerror: too many errors")
}
