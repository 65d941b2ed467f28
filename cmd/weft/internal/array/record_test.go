package array

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
)

func pointee(t *testing.T, declaration string) Element {
	program, err := clc.Build([]byte("typedef struct { int x, y; } P; typedef "+declaration+"; kernel void k(global T* p) {}"), "")
	require.NoError(t, err)
	return ElementOf(program.Module().Kernels()[0].Kernel.Args[0].Layout)
}

func intFields(names string) string {
	return "[('" + strings.ReplaceAll(names, " ", "', '<i4'), ('") + "', '<i4')]"
}

// The files hold the ints 1, 2, 3 and so on, in two records.
func TestRecordsMatchByName(t *testing.T) {
	const xy, yx = "[('x', '<i4'), ('y', '<i4')]", "[('y', '<i4'), ('x', '<i4')]"
	for _, test := range []struct {
		dtype             string
		ints              int
		declaration, want string
	}{
		{xy, 2, "P T", "2: (1 2) (3 4)"},
		{yx, 2, "P T", "2: (2 1) (4 3)"},
		{yx, 2, "int2 T", "2: (2 1) (4 3)"},
		{yx, 2, "int T", "2x2:\n  1 2\n  3 4"},
		{"[('b', '<i4'), ('a', '<i4')]", 2, "int2 T", "2: (1 2) (3 4)"},
		{"[('f0', '<i4'), ('f1', " + yx + ")]", 3, "struct { int id; P at; } T", "2: (1 3 2) (4 6 5)"},
		{"[('f0', '<i4'), ('f1', '<i4')]", 2, "struct { int f1, f0; } T", "2: (2 1) (4 3)"},
		{"[('f0', '<i4', (2,))]", 2, "P T", "2: (1 2) (3 4)"},
		{"[('y', '<i4'), ('', '|V4'), ('x', '<i4')]", 3, "P T", "2: (3 1) (6 4)"},
		{"[('at', " + yx + ", (2,)), ('id', '<i4')]", 5, "struct { char id; P at[2]; } T", "2: (5 2 1 4 3) (10 7 6 9 8)"},
		{"[('v', '<i4', (4,)), ('id', '<i4')]", 5, "struct { int id; float3 v; } T", "2: (5 1 2 3) (10 6 7 8)"},
		{"[(('s0', 'x'), '<i4'), (('s1', 'y'), '<i4'), (('s2', 'z'), '<i4'), ('padding0', '<i4')]", 4, "int3 T", "2: (1 2 3) (5 6 7)"},
		{"[('y', '<i4'), ('i', '<i4'), ('x', '<i4')]", 3, "struct { int x; union { int i; float f; }; struct { int y; }; } T", "2: (3 2 1) (6 5 4)"},
		{intFields("x y z m"), 4, "int4 T", "2: (1 2 3 4) (5 6 7 8)"},
		{intFields("a b c d"), 4, "int4 T", "2: (1 2 3 4) (5 6 7 8)"},
		{intFields("b g r a"), 4, "int4 T", "2: (3 2 1 4) (7 6 5 8)"},
		{intFields("m x y z"), 4, "int4 T", "the file lacks w; the vector has no m"},
		{"[('p', " + intFields("z y x m") + ")]", 4, "struct { int4 p; } T", "the file lacks p.w; the vector has no p.m"},
		{intFields("m x y z"), 4, "int3 T", "by name: the vector has no m"},
		{intFields("x y z m"), 4, "int3 T", "by name: the vector has no m"},
		{intFields("i j k m"), 4, "int3 T", "the vector has no i, j, k, m"},
		{intFields("y x w z"), 4, "int2 T", "by name: the vector has no w, z"},
		{xy, 2, "int4 T", "by name: the file lacks z, w"},
		{"[('x', '<i4')]", 1, "P T", "fields are matched by name: the file lacks y"},
		{xy, 2, "struct { int x; } T", "fields are matched by name: the struct has no y"},
		{"[('at', [('x', '<i4'), ('Y', '<i4')])]", 2, "struct { P at; } T", "the file lacks at.y; the struct has no at.Y"},
		{"[('a', '<i4', (2,)), ('b', '<i4')]", 3, "struct { int a, b[2]; } T", "the field a has 2 numbers in the file, and 1 in the struct"},
		{"[('x', '<i4'), ('y (m)', '<i4')]", 2, "P T", "must be identifiers"},
	} {
		values := make([]int32, 2*test.ints)
		for i := range values {
			values[i] = int32(i + 1)
		}
		file := save(t, "a.npy", npyFile(test.dtype, "False", "(2,)", little, values))
		assert.Contains(t, show(Load(file, pointee(t, test.declaration))), test.want, "%s as %s", test.dtype, test.declaration)
	}
}

func TestARecordWithNoDimensions(t *testing.T) {
	file := save(t, "a.npy", npyFile("[('at', "+intFields("y x")+"), ('v', '<i4', (2,))]", "False", "()", little, []int32{1, 2, 3, 4}))
	assert.Equal(t, "1: (3 4 2 1)", show(Load(file, pointee(t, "struct { int v[2]; P at; } T"))))
}

func TestRecordsFillANamelessStructInOrder(t *testing.T) {
	e := pointee(t, "P T")
	e.layout.Nameless = true
	file := save(t, "a.npy", npyFile("[('b', '<i4'), ('a', '<i4')]", "False", "(1,)", little, []int32{1, 2}))
	assert.Equal(t, "1: (1 2)", show(Load(file, e)))
}

func TestAnonymousMembersReadBack(t *testing.T) {
	e := pointee(t, "struct { char a; struct { half b; union { float3 c; int d; }; }; P e[2][2]; } T")
	a, err := Generate("iota", e, Shape{3}, nil)
	require.NoError(t, err)
	file, err := a.encodeNPY()
	require.NoError(t, err)
	assert.Contains(t, string(file), "[('a', '<i1'), ('b', '<f2'), ('c', '<f4', (3,)), ('e', ")
	assert.Equal(t, show(a, nil), show(Load(save(t, "a.npy", file), e)))
}
