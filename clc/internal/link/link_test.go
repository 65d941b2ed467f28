package link

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/internal/ir"
)

// link links modules in text form, and checks that they are left as they were.
func link(t *testing.T, texts ...string) (*ir.Module, string) {
	t.Helper()
	var modules []*ir.Module
	for _, text := range texts {
		m, err := ir.Parse(text)
		require.NoError(t, err)
		modules = append(modules, m)
		before := m.String()
		defer func() { assert.Equal(t, before, m.String()) }()
	}
	log := source.NewLog()
	m := Merge(log, modules)
	if m != nil {
		m = Complete(log, m)
	}
	return m, log.String()
}

func function(head, body string) string { return head + " {\nentry:\n" + body + "\nreturn\n}\n" }

func TestReferencesLeadToDefinitions(t *testing.T) {
	own := function("func @own()", "")
	m, log := link(t,
		"func @f()\n"+own+function("kernel @k()", "call @f\ncall @own"),
		"global @n constant size 0 align 4 declared\nglobal @p constant size 8 align 8 reloc 0 @n 4\n"+
			own+function("func @f() exported", "call @own\n%a = load ptr.constant @p"),
		"global @n constant size 8 align 4 exported\nfunc @missing()\n"+function("func @unused() exported", "call @missing"))
	require.Empty(t, log)
	var names []string
	for _, f := range m.Kernels()[0].CallTree() {
		assert.NoError(t, ir.Verify(f))
		assert.Contains(t, m.Funcs, f)
		names = append(names, f.Name)
	}
	assert.Equal(t, []string{"own.2", "f", "own", "k"}, names)
	assert.Len(t, m.Funcs, 4)
	require.Len(t, m.Globals, 2)
	assert.Same(t, m.Globals[1], m.Globals[0].Relocs[0].Target)
	assert.False(t, m.Globals[1].Declared)
}

func TestErrors(t *testing.T) {
	caller := "func @f()\n" + function("kernel @k()", "call @f")
	reader := "global @g constant size 4 align 4 declared\n" + function("kernel @k()", "%x = load i32 @g")
	callee := function("func @f() exported", "")
	for _, c := range []struct {
		want  string
		parts []string
	}{
		{"'f' is used but never defined", []string{caller, function("func @f()", "")}},
		{"'g' is used but never defined", []string{reader}},
		{"'f' is defined more than once", []string{callee, callee}},
		{"'k' is defined more than once", []string{caller, reader}},
		{"'f' has another type", []string{caller, function("func @f(%x i32) exported", "")}},
		{"'f' has another type", []string{caller, "global @f constant size 4 align 4 exported\n"}},
		{"'g' has another type", []string{reader, "global @g constant size 8 align 4 exported\n"}},
		{"recursion: k -> f -> k", []string{caller, "func @k()\n" + function("func @f() exported", "call @k")}},
	} {
		_, log := link(t, c.parts...)
		assert.Contains(t, log, c.want)
	}
}
