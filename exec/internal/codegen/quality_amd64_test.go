//go:build linux

package codegen_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/ir"
)

var backEdge = regexp.MustCompile(`(?m)^ +([0-9a-f]+)  j\w+ 0x([0-9a-f]+)$`)

// firstLoop returns the instructions from the target of the entry's first backward jump to that jump.
func firstLoop(t *testing.T, listing string) []string {
	for _, jump := range backEdge.FindAllStringSubmatch(listing, -1) {
		if start, end := strings.Index(listing, " "+jump[2]+"  "), strings.Index(listing, jump[0]); start < end {
			return strings.Split(listing[start:end]+jump[0], "\n")
		}
	}
	require.Fail(t, "no loop", listing)
	return nil
}

// mnemonics returns the names of the instructions, in order.
func mnemonics(lines []string) string {
	var names []string
	for _, line := range lines {
		if fields := strings.Fields(line); len(fields) > 1 {
			names = append(names, fields[1])
		}
	}
	return strings.Join(names, " ")
}

func TestAccumulatorsStayInRegisters(t *testing.T) {
	listing := newBench(t).compile(parse(t, `
func @f(%0 ptr.global, %1 ptr.global) {
b0:
  jump -> b1
b1:
  %3 = phi i64 b0: 0, b1: %11
  %4 = phi f32x64 b0: 0, b1: %10
  %5 = ptradd ptr.global %0, %3 [4]
  %6 = load f32 %5
  %7 = splat f32x64 %6
  %8 = ptradd ptr.global %1, %3 [4]
  %9 = load f32x64 %8
  %10 = fma f32x64 %7, %9, %4
  %11 = add i64 %3, 1
  %12 = slt bool %11, i64:100
  branch %12 -> b1, b2
b2:
  store %1, %10
  return
}`)).object.Listing()
	assert.Equal(t, "vbroadcastss lea "+strings.Repeat("vfmadd231ps ", 8)+"add cmp jl", mnemonics(firstLoop(t, listing)), listing)
}

func TestAColdCallCostsTheHotPathOnlyItsTest(t *testing.T) {
	listing := newBench(t).compile(parse(t, `
func @slow(%0 f32x16) f32x16 {
b0:
  return %0
}
func @f(%0 ptr.global, %1 ptr.global) {
b0:
  %2 = load f32x16 %0
  jump -> b1
b1:
  %4 = phi i32 b0: 0, b3: %13
  %5 = phi f32x16 b0: 1, b3: %12
  %6 = flt boolx16 %5, %2
  %7 = any bool %6
  branch %7 -> b2, b3
b2: cold
  %9 = call f32x16 @slow %5
  jump -> b3
b3:
  %11 = phi f32x16 b1: %5, b2: %9
  %12 = fmul f32x16 %11, 1.5
  %13 = add i32 %4, 1
  %14 = slt bool %13, i32:100
  branch %14 -> b1, b4
b4:
  store %1, %12
  return
}`)).object.Listing()
	assert.Equal(t, "vcmpps vcmpps vpor vmovmskps test jne vmulps vmulps add cmp jl", mnemonics(firstLoop(t, listing)), listing)
}

func TestAWideExpressionDoesNotSpill(t *testing.T) {
	p, wide := newProgram(), ir.I32.Vector(32)
	values := []*ir.Value{p.input(wide, ir.Void, 0)}
	for i := range 9 {
		values = append(values, p.BinaryInt(ir.OpRotL, values[i], 5))
	}
	sum := values[9]
	for _, x := range values {
		sum = p.Binary(ir.OpXor, p.Binary(ir.OpAdd, sum, x), x)
	}
	p.output(sum, 0)
	p.Return()
	assert.NotContains(t, newBench(t).compile(p.Func).object.Listing(), "ymmword ptr [rsp")
}

func TestChainsThatMeetAtTheirEndsDoNotSpill(t *testing.T) {
	const chains, words = 8, 5
	p, t32 := newProgram(), ir.I32.Vector(8)
	var state [words][chains]*ir.Value
	for round := range 12 * words {
		for c := range chains {
			x := p.input(t32, ir.Void, 32*(round*chains+c))
			if round >= words {
				x = p.Binary(ir.OpAdd, p.Binary(ir.OpXor, x, state[round%words][c]), state[(round-1)%words][c])
			}
			state[round%words][c] = x
		}
	}
	sum := p.Const(t32, 1)
	for _, x := range state[words-1] {
		sum = p.Binary(ir.OpOr, sum, x)
	}
	p.output(sum, 0)
	p.Return()
	assert.NotContains(t, newBench(t).compile(p.Func).object.Listing(), "ymmword ptr [rsp")
}

func TestOnlyWhatDoesNotFitIsSpilled(t *testing.T) {
	for lanes, want := range map[int]int{120: 0, 136: 2} {
		p, t32 := newProgram(), ir.I32.Vector(lanes)
		loop, exit := p.NewBlock(), p.NewBlock()
		first := p.input(t32, ir.Void, 0)
		p.Jump(loop)
		p.Block, p.Pos = loop, &ir.Pos{Offset: 7}
		x := loop.NewPhi(t32, first, first)
		x.Args[1] = p.BinaryInt(ir.OpAShr, x, 1)
		p.Branch(p.input(ir.Bool, ir.I32, 0), loop, exit)
		p.Block, p.Pos = exit, nil
		p.output(x.Args[1], 0)
		p.Return()
		spills := newBench(t).compile(p.Func).object.Spills()
		assert.LessOrEqual(t, len(spills), want)
		assert.Equal(t, want > 0, slices.Contains(spills, x.Args[1].Pos))
	}
}

func TestIdioms(t *testing.T) {
	f32, i32, i64 := ir.F32.Vector(8), ir.I32.Vector(8), ir.I64.Vector(4)
	for want, build := range map[string]func(p *program) *ir.Value{
		"vmovups vpandn": func(p *program) *ir.Value {
			return p.Binary(ir.OpAnd, p.Not(p.input(i32, ir.Void, 0)), p.input(i32, ir.Void, 32))
		},
		"vmovups vpminub": func(p *program) *ir.Value {
			return p.Binary(ir.OpUMin, p.input(ir.I8.Vector(32), ir.Void, 0), p.input(ir.I8.Vector(32), ir.Void, 32))
		},
		"vpmovzxbw vpmovzxbw vpaddw vpsrlw vpshufb vpermq": func(p *program) *ir.Value {
			input := func(offset int) *ir.Value {
				return p.Emit(ir.OpZExt, ir.I32.Vector(16), p.input(ir.I8.Vector(16), ir.Void, offset))
			}
			return p.Emit(ir.OpTrunc, ir.I8.Vector(16), p.BinaryInt(ir.OpAShr, p.Binary(ir.OpAdd, input(0), input(16)), 1))
		},
		"vmovups vpshufb": func(p *program) *ir.Value { return p.BinaryInt(ir.OpRotL, p.input(i32, ir.Void, 0), 8) },
		"vpmovsxbd":       func(p *program) *ir.Value { return p.Emit(ir.OpSExt, i32, p.input(ir.I8.Vector(8), ir.Void, 0)) },
		"vpmovzxdq vpmuludq": func(p *program) *ir.Value {
			return p.BinaryInt(ir.OpMul, p.Emit(ir.OpZExt, i64, p.input(ir.I32.Vector(4), ir.Void, 0)), 77)
		},
		"vmovups vfnmsub213ps": func(p *program) *ir.Value {
			x := p.input(f32, ir.Void, 0)
			return p.Emit(ir.OpFMA, f32, p.Unary(ir.OpFNeg, x), x, p.Unary(ir.OpFNeg, p.input(f32, ir.Void, 32)))
		},
		"vbroadcastss": func(p *program) *ir.Value { return p.Splat(p.Extract(p.input(f32, ir.Void, 0), 5, 1), 8) },
		"vmovups vpermps": func(p *program) *ir.Value {
			return p.Emit(ir.OpLoadLanes, f32, p.Offset(p.in, 28), p.ConstInt(ir.I64, -4), p.Const(ir.Bool.Vector(8), 1))
		},
	} {
		p := newProgram()
		p.output(build(p), 0)
		p.Return()
		listing := newBench(t).compile(p.Func).object.Listing()
		assert.Contains(t, mnemonics(strings.Split(listing, "\n")), want+" vmovups mov ret", listing)
	}
}
