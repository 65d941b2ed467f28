package analysis_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

func TestRanges(t *testing.T) {
	program := &analysis.Program{Geometry: analysis.Geometry{LocalSize: [3]int{64}, SmallRange: true}}
	checkAnnotations(t, "testdata/ranges.ir", program, func(line annotated) string {
		r, typ := line.Ranges().Of(line.value), line.value.Type
		answer := fmt.Sprintf("%d..%d", r.Low, r.High)
		if r.Low == typ.MinSigned() && r.High == typ.MaxSigned() {
			answer = "any"
		}
		if r.TrailingZeros() > 0 {
			answer += fmt.Sprintf(" /%d", r.TrailingZeros())
		}
		return answer
	})
}

func TestOneBit(t *testing.T) {
	checkAnnotations(t, "testdata/one_bit.ir", &analysis.Program{}, func(line annotated) string {
		return strconv.FormatBool(analysis.HasOneBit(line.value))
	})
}

// randomLoop returns a loop of random arithmetic around a counter, which is tested at the top.
func randomLoop(r *rand.Rand, t ir.Type) *ir.Func {
	b := ir.NewBuilder(ir.NewFunc("f", ir.Void, t, t).NewBlock())
	values, operations := []*ir.Value{b.Params[0], b.Params[1]}, ir.ClassInt.Ops()
	operand := func() *ir.Value {
		if r.IntN(3) == 0 {
			return b.ConstInt(t, int64(r.Uint64())>>(64-1-r.IntN(t.Bits())))
		}
		return values[r.IntN(len(values))]
	}
	compute := func() {
		for range 6 {
			op := operations[r.IntN(len(operations))]
			v := b.Emit(op, t, []*ir.Value{operand(), operand()}[:op.Arity()]...)
			if r.IntN(4) == 0 {
				extend := []ir.Op{ir.OpSExt, ir.OpZExt}[r.IntN(2)]
				v = b.Resize(extend, t, b.Resize(extend, ir.Int(8<<r.IntN(4)), v))
			}
			values = append(values, v)
		}
	}
	compute()
	counter := b.Declare(operand())
	head, done := b.Enter(b.AddBlock()), b.AddBlock()
	sides, side := []*ir.Value{b.Read(counter), operand()}, r.IntN(2)
	test := b.Binary(ir.ClassInequality.Ops()[r.IntN(4)], sides[side], sides[1-side])
	[]func(*ir.Value, *ir.Block){b.LeaveIf, b.LeaveUnless}[r.IntN(2)](test, done)
	values = append(values, sides[0])
	compute()
	for range 1 + r.IntN(2) {
		b.Assign(counter, b.Binary([]ir.Op{ir.OpAdd, ir.OpSub}[r.IntN(2)], b.Read(counter), operand()))
	}
	b.Jump(head)
	b.Block = done
	b.Return()
	b.Finish()
	return b.Func
}

// trace runs f, which has at most one phi in a block, for a limited time, and shows each result.
func trace(f *ir.Func, args []uint64, show func(*ir.Value, uint64)) {
	results := make([]uint64, f.NumValues())
	read := func(v *ir.Value) uint64 {
		switch v.Op {
		case ir.OpConst:
			return v.Aux
		case ir.OpParam:
			return v.Type.Wrap(args[v.Aux])
		}
		return results[v.ID]
	}
	var from *ir.Block
	for b, steps := f.Entry(), 0; len(b.Succs) > 0 && steps < 100; steps++ {
		for _, v := range b.Values[:len(b.Values)-1] {
			if v.Op == ir.OpPhi {
				results[v.ID] = read(v.Args[b.PredIndex(from)])
			} else {
				results[v.ID] = ir.Eval(v.Op, v.Type, v.Args[0].Type, read(v.Args[0]), read(v.Args[len(v.Args)-1]), 0)
			}
			show(v, results[v.ID])
		}
		from, b = b, b.Succs[0]
		if end := from.Terminator(); end.Op == ir.OpBranch && read(end.Args[0]) == 0 {
			b = from.Succs[1]
		}
	}
}

func TestEveryResultLiesInItsRange(t *testing.T) {
	for seed := range uint64(4000) {
		r := rand.New(rand.NewPCG(seed, 0))
		f := randomLoop(r, []ir.Type{ir.I8, ir.I8, ir.I32, ir.I64}[seed%4])
		ranges := new(analysis.Program).Of(f).Ranges()
		for range 8 {
			args := []uint64{r.Uint64(), uint64(int64(r.Uint64()) >> r.IntN(64))}
			trace(f, args, func(v *ir.Value, bits uint64) {
				want, n := ranges.Of(v), v.Type.Signed(bits)
				if n < want.Low || n > want.High || bits&want.Zeros != 0 {
					t.Fatalf("seed %d: %s gives %d, outside %+v\n%s", seed, v, n, want, f)
				}
			})
		}
	}
}
