//go:build linux && (amd64 || arm64)

package codegen_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec/internal/codegen"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
)

// onEachTarget runs a test that the description of a target agrees with its back end. The test is given a way to
// compile a program, whatever the CPU.
func onEachTarget(t *testing.T, test func(t *testing.T, on *target.Target, compile func(func(*program)) *mir.Func)) {
	for _, on := range target.All {
		t.Run(on.Name, func(t *testing.T) {
			var last *mir.Func
			codegen.Inspect(t, "regalloc", func(f *mir.Func) { last = f })
			test(t, on, func(build func(*program)) *mir.Func {
				p := newProgram()
				build(p)
				p.Return()
				_, err := codegen.Compile(p.Func, codegen.Options{Target: on})
				require.NoError(t, err)
				return last
			})
		})
	}
}

func TestDescribedRegistersAreThoseAllocated(t *testing.T) {
	onEachTarget(t, func(t *testing.T, on *target.Target, compile func(func(*program)) *mir.Func) {
		machine := compile(func(*program) {}).Target
		assert.Equal(t, on.GeneralRegisters, machine.Registers[mir.General].Len())
		assert.Equal(t, on.VectorRegisters, machine.Registers[mir.Vector].Len())
		assert.Equal(t, on.MaskRegisters, machine.Registers[mir.Mask].Len())
		assert.EqualValues(t, on.VectorBytes, machine.SlotBytes[mir.Vector])
	})
}

func TestDescribedLatenciesAreThoseOfTheInstructions(t *testing.T) {
	onEachTarget(t, func(t *testing.T, on *target.Target, compile func(func(*program)) *mir.Func) {
		for lane, ops := range map[ir.Type][]ir.Op{
			ir.I32: {ir.OpAdd, ir.OpXor, ir.OpSMin, ir.OpMul},
			ir.F32: {ir.OpFAdd, ir.OpFMul, ir.OpFMA, ir.OpFDiv, ir.OpSqrt},
		} {
			for _, op := range ops {
				vector := lane.Vector(on.Lanes())
				f := compile(func(p *program) {
					args := []*ir.Value{p.input(vector, lane, 0), p.input(vector, lane, 64), p.input(vector, lane, 128)}
					p.output(p.Emit(op, vector, args[:op.Arity()]...), 0)
				})
				insts := f.Blocks[0].Insts
				beforeStoreAndReturn := &f.Insts[insts[len(insts)-3]]
				assert.EqualValues(t, on.Latency(op, vector), f.Info(beforeStoreAndReturn).Latency, op)
			}
		}
	})
}

func TestDescribedMasksCostNoInstruction(t *testing.T) {
	onEachTarget(t, func(t *testing.T, on *target.Target, compile func(func(*program)) *mir.Func) {
		vector := ir.F32.Vector(on.Lanes())
		f := compile(func(p *program) {
			x, mask := p.input(vector, ir.F32, 0), p.input(ir.Bool.Like(vector), ir.I32, 64)
			p.output(p.Select(mask, p.Binary(ir.OpFAdd, x, x), x), 0)
		})
		blends := slices.ContainsFunc(f.Blocks[0].Insts, func(v mir.Value) bool {
			return strings.Contains(f.Target.OpName(f.Insts[v].Op), "blend")
		})
		assert.Equal(t, on.CheapMasks, !blends, f)
	})
}

func TestDescribedPrefetchesHaveAnInstruction(t *testing.T) {
	onEachTarget(t, func(t *testing.T, on *target.Target, compile func(func(*program)) *mir.Func) {
		without := compile(func(*program) {})
		with := compile(func(p *program) { p.Emit(ir.OpPrefetch, ir.Void, p.in) })
		assert.Equal(t, on.Prefetches, len(with.Blocks[0].Insts) > len(without.Blocks[0].Insts), with)
	})
}
