//go:build linux && (amd64 || arm64)

package codegen_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weftcl/weft/exec/internal/codegen"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
)

var programs = flag.Int("programs", 300, "how many random programs to check")

// generator makes functions with arbitrary control flow, in which many variables are live at once.
// Floats reach memory only as integers, since the engines may differ in the bits of a NaN.
type generator struct {
	*rand.Rand
	*program
	lanes     int
	variables []*ir.Value
	callees   []*ir.Func
}

func (g *generator) randomType() ir.Type {
	return pick(g.Rand, ir.Bool, ir.I8, ir.I16, ir.I32, ir.I32, ir.I32, ir.I64, ir.I64, ir.F32, ir.F32, ir.F64).Vector(pick(g.Rand, 1, g.lanes))
}

// operand returns a value of type t: usually a variable, converted if need be.
func (g *generator) operand(t ir.Type) *ir.Value {
	if g.IntN(10) == 0 {
		return g.Const(t, pick(g.Rand, awkward(g.Rand, t), t.Wrap(g.Uint64N(33))))
	}
	x := pick(g.Rand, g.variables...)
	for tries := 0; x.Type != t && tries < 6; tries++ {
		x = pick(g.Rand, g.variables...)
	}
	return g.convert(x, t)
}

func (g *generator) convert(x *ir.Value, t ir.Type) *ir.Value {
	switch from := x.Type; {
	case from == t:
		return x
	case from.Len() > t.Len() && from.IsBool():
		return g.convert(g.Emit(pick(g.Rand, ir.OpAny, ir.OpAll), ir.Bool, x), t)
	case from.Len() > t.Len():
		return g.convert(g.Extract(x, g.IntN(from.Len()), 1), t)
	case from.Len() < t.Len():
		return g.convert(g.Splat(x, t.Len()), t)
	case t.IsBool() && from.IsFloat():
		return g.Binary(pick(g.Rand, opsIn(ir.ClassFloatCompare)...), x, g.operand(from))
	case t.IsBool():
		return g.Binary(pick(g.Rand, opsIn(ir.ClassIntCompare)...), x, g.operand(from))
	case from.IsFloat():
		return g.convert(g.Emit(ir.OpFToSI, ir.I32.Like(t), x), t)
	case t.IsFloat():
		return g.Emit(ir.OpSIToF, t, g.convert(x, ir.I32.Like(t)))
	}
	return g.Resize(pick(g.Rand, ir.OpZExt, ir.OpSExt), t, x)
}

func (g *generator) expression(t ir.Type) *ir.Value {
	x := g.operand(t)
	switch kind := g.IntN(12); {
	case kind == 0:
		return x
	case kind == 1:
		return g.Select(g.operand(ir.Bool.Vector(pick(g.Rand, 1, t.Len()))), g.operand(t), x)
	case t.IsBool() && kind < 5:
		return g.Not(x)
	case t.IsBool():
		return g.Binary(pick(g.Rand, ir.OpAnd, ir.OpOr, ir.OpXor), x, g.operand(t))
	case t.IsFloat() && kind < 7:
		signed := func(x *ir.Value) *ir.Value { return pick(g.Rand, x, g.Unary(ir.OpFNeg, x)) }
		return g.Emit(ir.OpFMA, t, signed(g.operand(t)), signed(g.operand(t)), signed(x))
	case t.IsFloat():
		return g.Binary(pick(g.Rand, ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFMin, ir.OpFMax), x, g.operand(t))
	case kind == 2:
		return g.Binary(ir.OpAdd, x, g.Load(t, g.PtrAdd(g.in, g.index(ir.I32), int64(1+g.IntN(16)))))
	case kind == 3 && t.IsVector():
		return g.Binary(ir.OpXor, x, g.EmitAux(ir.OpGather, t, 4, g.in, g.index(ir.I32.Like(t)), g.operand(ir.Bool.Like(t))))
	case kind < 7:
		return g.Binary(pick(g.Rand, opsIn(ir.ClassIntBinary)...), x, g.operand(t))
	}
	return g.Binary(pick(g.Rand, ir.OpAdd, ir.OpSub, ir.OpXor), x, g.operand(t))
}

func (g *generator) index(t ir.Type) *ir.Value { return g.BinaryInt(ir.OpAnd, g.operand(t), 255) }

func (g *generator) exact(v *ir.Value) *ir.Value {
	if v.Type.IsFloat() {
		return g.convert(v, ir.I32.Like(v.Type))
	}
	return v
}

func (g *generator) statement() {
	i := g.IntN(len(g.variables))
	switch t, kind := g.variables[i].Type, g.IntN(40); {
	case kind == 0:
		g.output(g.exact(g.variables[i]), g.IntN(argBytes))
	case kind == 1 && len(g.callees) > 0:
		callee := pick(g.Rand, g.callees...)
		args := []*ir.Value{g.in, g.out}
		for _, param := range callee.Params[len(args):] {
			args = append(args, g.operand(param.Type))
		}
		g.variables[i] = g.convert(g.Call(callee, args...), t)
	default:
		g.variables[i] = g.expression(t)
	}
}

// body adds blocks that jump among each other at random until their fuel runs out, and ends in a new
// block. Each variable gets a phi in each block, and those that change nothing are then removed.
func (g *generator) body(blocks, statements int) {
	g.variables = slices.Clip(g.variables)
	targets := make([]*ir.Block, blocks+1)
	for i := range targets {
		targets[i] = g.NewBlock()
		targets[i].Cold = g.IntN(6) == 0
		for _, v := range g.variables {
			targets[i].NewPhi(v.Type)
		}
		targets[i].NewPhi(ir.I32)
	}
	fuel := g.Const(ir.I32, 30)
	leave := func(to ...*ir.Block) {
		for _, b := range to {
			for i, v := range append(g.variables, fuel) {
				b.Values[i].Args = append(b.Values[i].Args, v)
			}
		}
	}
	leave(targets[0])
	g.Jump(targets[0])
	for i, b := range targets {
		g.Block, fuel = b, b.Values[len(g.variables)]
		copy(g.variables, b.Values)
		if i == blocks {
			break
		}
		for range g.IntN(2 * statements) {
			g.statement()
		}
		other := min(max(i+g.IntN(9)-4, 0), blocks)
		if other == i+1 {
			leave(targets[i+1])
			g.Jump(targets[i+1])
			continue
		}
		condition := g.operand(ir.Bool)
		if other <= i {
			fuel = g.BinaryInt(ir.OpAdd, fuel, -1)
			condition = g.Binary(ir.OpAnd, condition, g.Binary(ir.OpSLt, g.Const(ir.I32, 0), fuel))
		}
		leave(targets[other], targets[i+1])
		g.Branch(condition, targets[other], targets[i+1])
	}
}

func removeIdlePhis(f *ir.Func) {
	for changed := true; changed; f.Sweep() {
		changed = false
		for _, b := range f.Blocks {
			for _, phi := range b.Phis() {
				phi.ResolveArgs()
				others := slices.DeleteFunc(slices.Clone(phi.Args), func(v *ir.Value) bool { return v == phi })
				if len(slices.Compact(others)) == 1 {
					phi.ReplaceWith(others[0])
					changed = true
				}
			}
		}
	}
}

func (g *generator) callee() *ir.Func {
	g.program, g.variables = newProgram(), nil
	g.Name, g.Result = fmt.Sprint("callee", len(g.callees)), g.randomType()
	for range 1 + g.IntN(12) {
		g.variables = append(g.variables, g.AddParam(g.randomType()))
	}
	g.body(1+g.IntN(2), 4)
	g.Return(g.expression(g.Result))
	removeIdlePhis(g.Func)
	return g.Func
}

// entry returns a program that in the end writes out all of its variables.
func (g *generator) entry(variables, blocks, statements int) *ir.Func {
	g.program, g.variables = newProgram(), nil
	for range variables {
		g.variables = append(g.variables, g.input(g.randomType(), ir.I32, g.IntN(argBytes)))
	}
	g.body(blocks, statements)
	for i, v := range g.variables {
		g.output(g.exact(v), 2*argBytes+i*argBytes/2)
	}
	g.Return()
	removeIdlePhis(g.Func)
	return g.Func
}

// checkRandomPrograms compares the engines. Code that the CPU cannot run is only verified.
func (b *bench) checkRandomPrograms(count int) {
	b.fillRandomly()
	for seed := range count {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		g := &generator{Rand: r, lanes: pick(r, 1, 3, 4, 8, 8, 16, 32, 64)}
		for range r.IntN(3) {
			g.callees = append(g.callees, g.callee())
		}
		f := g.entry(pick(r, 3, 10, 25, 60), pick(r, 1, 2, 5, 12), pick(r, 1, 4, 20))
		f.Name = fmt.Sprint("seed", seed)
		c := b.compile(f)
		if canRun(b.isa) {
			c.agree(ir.I8, b.out)
		}
		c.code.Free()
	}
}

func TestRandomPrograms(t *testing.T) {
	for _, isa := range target.All {
		t.Run(isa.Name, func(t *testing.T) {
			b := newBench(t)
			b.isa = isa
			b.checkRandomPrograms(*programs)
		})
	}
}

func BenchmarkCompile(b *testing.B) {
	for _, blocks := range []int{10, 100, 1000} {
		f := (&generator{Rand: rand.New(rand.NewPCG(1, 1)), lanes: 8}).entry(16, blocks, 25)
		b.Run(fmt.Sprint(f.Clone().NumValues(), "values"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				b.StopTimer()
				clone := f.Clone()
				b.StartTimer()
				if _, err := codegen.Compile(clone, codegen.Options{Target: target.Baseline()}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
