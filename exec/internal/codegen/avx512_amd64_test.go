//go:build linux

package codegen_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
)

// listAVX512 compiles a program that writes one value, which any CPU can do.
func listAVX512(t *testing.T, build func(p *program) *ir.Value) string {
	p, b := newProgram(), newBench(t)
	p.output(build(p), 0)
	p.Return()
	b.isa = target.AVX512
	return b.compile(p.Func).object.Listing()
}

func TestIdiomsOfAVX512(t *testing.T) {
	f32, i32 := ir.F32.Vector(16), ir.I32.Vector(16)
	input := func(p *program, t ir.Type, i int) *ir.Value { return p.input(t, ir.I32, 64*i) }
	for want, build := range map[string]func(p *program) *ir.Value{
		"vprold": func(p *program) *ir.Value { return p.BinaryInt(ir.OpRotL, input(p, i32, 0), 7) },
		"vmovups vmovups vpternlogd": func(p *program) *ir.Value {
			x, y, z := input(p, i32, 0), input(p, i32, 1), input(p, i32, 2)
			return p.Binary(ir.OpOr, p.Binary(ir.OpAnd, x, y), p.Binary(ir.OpAnd, z, p.Binary(ir.OpXor, x, y)))
		},
		"mov vmovups vmulps": func(p *program) *ir.Value {
			return p.Binary(ir.OpFMul, input(p, f32, 0), p.Splat(input(p, ir.F32, 1), 16))
		},
		"vmovups vcmpps vcmpps vaddps": func(p *program) *ir.Value {
			x := input(p, f32, 0)
			inside := p.Binary(ir.OpAnd, p.Binary(ir.OpFLt, input(p, f32, 1), x), p.Not(p.Binary(ir.OpFLt, input(p, f32, 2), x)))
			return p.Select(inside, p.Binary(ir.OpFAdd, x, x), x)
		},
		"vpcmpd vpmovzxbd vpmovdb": func(p *program) *ir.Value {
			return p.Emit(ir.OpLoadLanes, ir.I8.Vector(16), p.in, p.ConstInt(ir.I64, 1), input(p, ir.Bool.Vector(16), 0))
		},
	} {
		listing := listAVX512(t, build)
		assert.Contains(t, mnemonics(strings.Split(listing, "\n")), want+" vmovups mov ret", listing)
	}
}

// Each step reads a value after the choice that would best overwrite it, as the rounds of SHA-2 do.
func TestOverwrittenArgumentsAreReadFirst(t *testing.T) {
	listing := listAVX512(t, func(p *program) *ir.Value {
		t := ir.I32.Vector(16)
		x, y, z := p.input(t, ir.I32, 0), p.input(t, ir.I32, 64), p.input(t, ir.I32, 128)
		for range 8 {
			choice := p.Binary(ir.OpXor, z, p.Binary(ir.OpAnd, x, p.Binary(ir.OpXor, y, z)))
			x, y, z = p.Binary(ir.OpAdd, choice, p.BinaryInt(ir.OpRotL, z, 7)), x, y
		}
		return x
	})
	assert.NotRegexp(t, `vmovups zmm\d+, zmm\d`, listing)
}

func TestNarrowCodeLeavesWideRegistersAlone(t *testing.T) {
	assert.NotContains(t, listAVX512(t, func(p *program) *ir.Value {
		x := p.input(ir.F32.Vector(8), ir.Void, 0)
		return p.Emit(ir.OpFMA, x.Type, p.Unary(ir.OpFAbs, x), p.ConstFloat(x.Type, 3), p.ConstFloat(x.Type, 5))
	}), "zmm")
}
