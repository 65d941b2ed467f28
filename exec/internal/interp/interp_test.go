package interp

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/internal/ir"
)

// parse returns the last function of the text.
func parse(t testing.TB, text string) *ir.Func {
	module, err := ir.Parse(text)
	require.NoError(t, err)
	for _, f := range module.Funcs {
		require.NoError(t, ir.Verify(f))
	}
	return module.Funcs[len(module.Funcs)-1]
}

// launchOf returns a one-dimensional launch of a kernel whose one parameter is a buffer of so many words.
func launchOf(t testing.TB, f *ir.Func, local, groups uint64, words int) *Launch {
	program, err := Translate(f)
	require.NoError(t, err)
	header := oneItem
	header.GlobalSize[0], header.LocalSize[0], header.NumGroups[0] = local*groups, local, groups
	out := Object{Variable: ir.Variable{Name: "out"}, Space: ir.SpaceGlobal, Bytes: make([]byte, 4*words)}
	return &Launch{Program: program, Header: &header, Params: []uint64{program.Address(0)}, Objects: []Object{out}}
}

func runAll(l *Launch) error {
	count := l.Header.NumGroups
	return new(Machine).Run(l, 0, count[0]*count[1]*count[2])
}

func output(t testing.TB, l *Launch) []int32 {
	require.NoError(t, runAll(l))
	words := make([]int32, len(l.Objects[0].Bytes)/4)
	_, err := binary.Decode(l.Objects[0].Bytes, binary.LittleEndian, words)
	require.NoError(t, err)
	return words
}

// check runs a kernel that writes one word for each work-item.
func check(t *testing.T, text string, local, groups uint64, want func(id int32) int32) {
	t.Helper()
	for id, got := range output(t, launchOf(t, parse(t, text), local, groups, int(local*groups))) {
		require.Equal(t, want(int32(id)), got, "work-item %d", id)
	}
}

func TestQueries(t *testing.T) {
	l := launchOf(t, parse(t, `kernel @k(%out ptr.global) {
entry:
  %x = globalid i32 [0]
  %y = globalid i32 [1]
  %z = localid i32 [2]
  %group = groupid i32 [1]
  %dims = workdim i32
  %ticket = atomic i32 %out, 1 [add]
  %next = add i32 %ticket, 1
  %at = ptradd ptr.global %out, %next [20]
  %all = concat i32x5 %x, %y, %z, %group, %dims
  store %at, %all
  return
}`), 1, 1, 5*9)
	l.Header = &abi.Header{
		GlobalOffset: [3]uint64{10, 20, 0}, GlobalSize: [3]uint64{2, 2, 2},
		LocalSize: [3]uint64{2, 1, 2}, NumGroups: [3]uint64{1, 2, 1}, WorkDim: 3,
	}
	require.Equal(t, []int32{
		8, 0, 0, 0, 0,
		10, 20, 0, 0, 3, 11, 20, 0, 0, 3, 10, 20, 1, 0, 3, 11, 20, 1, 0, 3,
		10, 21, 0, 1, 3, 11, 21, 0, 1, 3, 10, 21, 1, 1, 3, 11, 21, 1, 1, 3,
	}, output(t, l))
}

func BenchmarkLoop(b *testing.B) {
	const items, trips, steps = 256, 1000, 6
	l := launchOf(b, parse(b, `kernel @k(%out ptr.global) {
entry:
  jump -> loop
loop:
  %i = phi i32 entry: 0, loop: %next
  %sum = phi f32 entry: 0, loop: %more
  %at = ptradd ptr.global %out, %i [4]
  %x = load f32 %at
  %more = fma f32 %x, %x, %sum
  %next = add i32 %i, 1
  %again = slt bool %next, i32:1000
  branch %again -> loop, done
done:
  return
}`), items, 1, trips)
	var m Machine
	for b.Loop() {
		require.NoError(b, m.Run(l, 0, 1))
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*items*trips*steps), "ns/step")
}
