package types

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSpelling(t *testing.T) {
	row := ArrayOf(Float.Vector(4).Qualified(Const, Global), 3)
	for want, typ := range map[string]*Type{
		"'const __global float4[3]'":                   row,
		"'const __global float4 (*)[3]'":               PointerTo(row),
		"'__local int *restrict[2]'":                   ArrayOf(PointerTo(Int.Qualified(0, Local)).Qualified(Restrict, NoSpace), 2),
		"'volatile size_t *' (aka 'volatile ulong *')": PointerTo(Size.Qualified(Volatile, Private)),
		"'union cell'":                                 NewRecord("cell", true),
		"'point'":                                      NewRecord("", false).Named("point", 0),
		"'__read_only image2d_t'":                      Predeclared("image2d_t"),
	} {
		assert.Equal(t, want, typ.Quoted())
	}
	assert.Equal(t, "void f(int, half2)", FuncOf(Void, []*Type{Int, Half.Vector(2)}, false).Declare("f"))
}

func TestPredeclaredNames(t *testing.T) {
	for _, name := range PredeclaredNames() {
		assert.Contains(t, Predeclared(name).String(), name)
	}
	for _, name := range []string{"", "float1", "int5", "uint04", "bool2", "half16x"} {
		assert.Nil(t, Predeclared(name), name)
	}
}
