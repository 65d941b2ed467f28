package ir

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// randomGraph returns a function whose blocks branch anywhere, and pass a number on through their phis.
func randomGraph(random *rand.Rand) *Func {
	f := NewFunc("graph", I32, I32)
	for range 2 + random.IntN(9) {
		f.NewBlock()
	}
	numbers := map[*Block]*Value{f.Entry(): f.Params[0]}
	for i, block := range f.Blocks {
		b := NewBuilder(block)
		if i > 0 {
			numbers[block] = b.BinaryInt(OpAdd, b.BinaryInt(OpMul, block.NewPhi(I32), 1103515245), int64(i))
		}
		switch other := f.Blocks[1+random.IntN(len(f.Blocks)-1)]; {
		case i == len(f.Blocks)-1:
			b.Return(numbers[block])
		case other == f.Blocks[i+1]:
			b.Jump(other)
		default:
			b.Branch(b.BinaryInt(OpSLt, numbers[block], 0), other, f.Blocks[i+1])
		}
	}
	for _, block := range f.Blocks[1:] {
		for _, pred := range block.Preds {
			block.Values[0].Args = append(block.Values[0].Args, numbers[pred])
		}
	}
	return f
}

// evaluate runs a function of one parameter that has only lanewise operations.
func evaluate(f *Func, x uint64) uint64 {
	bits := map[*Value]uint64{f.Params[0]: x}
	read := func(v *Value) uint64 {
		if v.IsConst() {
			return v.Aux
		}
		return bits[v]
	}
	for b := f.Entry(); ; {
		for _, v := range b.Values[len(b.Phis()) : len(b.Values)-1] {
			bits[v] = Eval(v.Op, v.Type, v.Args[0].Type, read(v.Args[0]), read(v.Args[1]), 0)
		}
		end := b.Terminator()
		if end.Op == OpReturn {
			return read(end.Args[0])
		}
		next := b.Succs[0]
		if end.Op == OpBranch && read(end.Args[0]) == 0 {
			next = b.Succs[1]
		}
		var inputs []uint64
		for _, phi := range next.Phis() {
			inputs = append(inputs, read(phi.Args[next.PredIndex(b)]))
		}
		for i, phi := range next.Phis() {
			bits[phi] = inputs[i]
		}
		b = next
	}
}

func TestConvergeLeavesCanonicalLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		original := randomGraph(random)
		f := original.Clone()
		f.Converge()
		require.NoError(t, Verify(f), original)
		nest := Loops(Dominators(f))
		require.False(t, nest.Irreducible, original)
		for _, loop := range nest.Loops {
			require.True(t, loop.IsCanonical(), original)
			require.False(t, loop.Contains(loop.Preheader()), original)
			require.True(t, loop.Contains(loop.Latch()), original)
		}
		require.False(t, nest.Canonicalize(), original)
		for range 4 {
			x := uint64(random.Uint32())
			require.Equal(t, evaluate(original, x), evaluate(f, x), original)
		}
	}
}
