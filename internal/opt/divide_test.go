package opt

import (
	"math/rand/v2"
	"testing"

	"github.com/weftcl/weft/internal/ir"
)

// evaluate runs straight-line scalar code on one argument.
func evaluate(v *ir.Value, x uint64) uint64 {
	if v.Op == ir.OpParam {
		return x
	}
	if v.IsConst() {
		return v.Aux
	}
	var args [3]uint64
	for i, arg := range v.Args {
		args[i] = evaluate(arg, x)
	}
	return ir.Eval(v.Op, v.Type, v.Args[0].Type, args[0], args[1], args[2])
}

// checkDivision divides x & mask by d, for the dividends next to the highest and lowest multiples and for the given ones.
func checkDivision(t *testing.T, typ ir.Type, mask, d uint64, dividends []uint64) {
	mask, d = typ.Wrap(mask), max(typ.Wrap(d), 1)
	for _, size := range []uint64{d, magnitude(typ.Signed(d))} {
		for _, end := range []uint64{size, mask / size * size, typ.SignBit() / size * size, typ.SignBit(), 0} {
			dividends = append(dividends, end-1, end, end+1, -end-1, -end, 1-end)
		}
	}
	for _, op := range ir.ClassDivision.Ops() {
		f := ir.NewFunc("f", typ, typ)
		build := ir.NewBuilder(f.NewBlock())
		build.Return(build.Binary(op, build.Binary(ir.OpAnd, f.Params[0], f.Const(typ, mask)), f.Const(typ, d)))
		tidied(f, explicitVectors, nil).run([]stage{{1, []passID{passDivide}}})
		for _, x := range dividends {
			if got, want := evaluate(f.Entry().Terminator().Args[0], typ.Wrap(x)), ir.Eval(op, typ, typ, x&mask, d, 0); got != want {
				t.Fatalf("%s of %#x gives %#x, not %#x\n%s", op, x&mask, got, want, f)
			}
		}
	}
}

func TestEveryDivisionOfBytes(t *testing.T) {
	var all []uint64
	for x := range uint64(256) {
		all = append(all, x)
	}
	for _, d := range all {
		checkDivision(t, ir.I8, 0xff, d, all)
		checkDivision(t, ir.I8, 0x0f, d, all)
	}
}

func TestDivisionsOfWiderTypes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		for _, typ := range []ir.Type{ir.I16, ir.I32, ir.I64} {
			d, dividends := r.Uint64()>>r.IntN(64), []uint64{r.Uint64(), r.Uint64() >> r.IntN(64)}
			checkDivision(t, typ, ^uint64(0), d, dividends)
			checkDivision(t, typ, ^uint64(0), -d, dividends)
			checkDivision(t, typ, lowBits(1+r.IntN(typ.Bits())), d, dividends)
		}
	}
}
