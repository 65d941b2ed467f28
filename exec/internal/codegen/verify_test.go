//go:build linux && (amd64 || arm64)

package codegen_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec/internal/codegen"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/target"
)

// crowded has a loop with a division and a call, across which a vector and a counter must live in slots.
const crowded = `
func @g() {
b0:
  return
}
func @f(%0 ptr.global, %1 ptr.global) {
b0:
  %x = load f32x8 %0
  %n = load i64 %1
  jump -> b1
b1:
  %i = phi i64 b0: 0, b1: %next
  %sum = phi f32x8 b0: %x, b1: %more
  call @g
  %more = fadd f32x8 %sum, %x
  %q = udiv i64 %n, %i
  %next = add i64 %i, %q
  %again = ult bool %next, %n
  branch %again -> b1, b2
b2:
  store %1, %more
  return
}`

// verdictOn damages the entry of crowded after a pass, and returns what the verifier says of that.
func verdictOn(t *testing.T, on *target.Target, after string, damage func(*mir.Func)) (verdict error) {
	codegen.Inspect(t, after, func(f *mir.Func) {
		if f.Source.Name == "f" {
			require.NoError(t, f.Verify())
			damage(f)
			panic(f.Verify()) // later passes could not cope
		}
	})
	defer func() { verdict, _ = recover().(error) }()
	_, err := codegen.Compile(parse(t, crowded), codegen.Options{Target: on})
	return err
}

func loopOf(f *mir.Func) *mir.Block {
	return f.Blocks[slices.IndexFunc(f.Blocks, (*mir.Block).IsHeader)]
}

func TestTheVerifierRefusesBrokenSSA(t *testing.T) {
	for message, damage := range map[string]func(f *mir.Func, loop *mir.Block){
		"listed twice":        func(_ *mir.Func, b *mir.Block) { b.Insts = append(b.Insts, b.Insts[0]) },
		"no terminator":       func(_ *mir.Func, b *mir.Block) { b.Insts = b.Insts[:len(b.Insts)-1] },
		"sets no flags":       func(_ *mir.Func, b *mir.Block) { b.Insts = slices.Delete(b.Insts, len(b.Insts)-2, len(b.Insts)-1) },
		"is not available":    func(_ *mir.Func, b *mir.Block) { slices.Reverse(b.Insts[:len(b.Insts)-2]) },
		"not available in b0": func(_ *mir.Func, b *mir.Block) { slices.Reverse(b.Phis[0].Args) },
		"of another class":    func(_ *mir.Func, b *mir.Block) { b.Phis[0].Args = b.Phis[1].Args },
		"arguments for 2":     func(_ *mir.Func, b *mir.Block) { b.Phis[0].Args = nil },
		"does not suit":       func(f *mir.Func, b *mir.Block) { f.Insts[b.Insts[0]].Area = mir.Pointer },
	} {
		for _, on := range target.All {
			t.Run(on.Name+" "+message, func(t *testing.T) {
				assert.ErrorContains(t, verdictOn(t, on, "prune", func(f *mir.Func) { damage(f, loopOf(f)) }), message)
			})
		}
	}
}

// find returns the first placed instruction that matches.
func find(f *mir.Func, matches func(*mir.Placed) bool) *mir.Placed {
	for _, b := range f.Blocks {
		for i := range b.Code {
			if matches(&b.Code[i]) {
				return &b.Code[i]
			}
		}
	}
	panic("no such instruction")
}

func TestTheCheckerHoldsTheRulesOfTheMachine(t *testing.T) {
	infoOf := func(f *mir.Func, p *mir.Placed) mir.OpInfo {
		if p.Op == mir.Move || p.Op == mir.Spill {
			return mir.OpInfo{}
		}
		return f.Target.Ops[p.Op]
	}
	division := func(f *mir.Func) *mir.Placed {
		return find(f, func(p *mir.Placed) bool { return infoOf(f, p).Clobbers != 0 })
	}
	vectorSpill := func(f *mir.Func) *mir.Placed {
		return find(f, func(p *mir.Placed) bool { return p.Op == mir.Spill && p.Size == 32 })
	}
	const stackPointer = 4
	for message, damage := range map[string]func(f *mir.Func){
		"overwritten before it is read": func(f *mir.Func) { division(f).Args[0] = infoOf(f, division(f)).Clobbers.First() },
		"no register of its class":      func(f *mir.Func) { division(f).Dst = stackPointer },
		"cannot be in memory":           func(f *mir.Func) { division(f).Args[0] = mir.MemoryReg },
		"it is not v":                   func(f *mir.Func) { division(f).Size = 4 },
		"stands in the place of":        func(f *mir.Func) { *division(f) = f.Blocks[0].Code[0] },
		"only 16 of the 32 bytes":       func(f *mir.Func) { vectorSpill(f).Size = 16 },
		"misaligned or outside":         func(f *mir.Func) { vectorSpill(f).Disp = int32(f.SpillBytes) },
		"its fixed register":            func(f *mir.Func) { f.Blocks[0].Code[0].Dst = 0 },
		"replaces no tied operand": func(f *mir.Func) {
			tied := find(f, func(p *mir.Placed) bool { return infoOf(f, p).Traits&mir.PrefersTie != 0 })
			tied.Dst, f.Insts[tied.Value].Traits = 14, 0
		},
		"overwrites [spills": func(f *mir.Func) {
			isScalarSpill := func(p *mir.Placed) bool { return p.Op == mir.Spill && p.Size == 8 }
			loop := loopOf(f)
			inside := *find(f, isScalarSpill)
			inside.Disp = vectorSpill(f).Disp + 8
			loop.Code = slices.Concat([]mir.Placed{inside}, loop.Code)
		},
	} {
		t.Run(message, func(t *testing.T) { assert.ErrorContains(t, verdictOn(t, target.AVX2, "regalloc", damage), message) })
	}
}

// A fault changes one placed instruction as a wrong allocator might, or reports that it does not apply.
type fault func(f *mir.Func, p *mir.Placed, r *rand.Rand) bool

// swapRegister replaces a register by another of its class.
func swapRegister(f *mir.Func, reg *mir.Reg, r *rand.Rand) bool {
	for _, class := range f.Target.Registers {
		if others := class &^ reg.Set(); others != class {
			for range r.IntN(others.Len()) {
				others = others.Rest()
			}
			*reg = others.First()
			return true
		}
	}
	return false
}

// drop turns an instruction into a move of a register to itself.
func drop(f *mir.Func, p *mir.Placed) bool {
	reg := f.Target.Registers[mir.General].First()
	*p = mir.Placed{Op: mir.Move, Size: 8, Dst: reg, Args: [...]mir.Reg{reg, mir.NoReg, mir.NoReg, mir.NoReg, mir.NoReg, mir.NoReg}}
	return true
}

var faults = map[string]fault{
	"wrong operand": func(f *mir.Func, p *mir.Placed, r *rand.Rand) bool {
		return swapRegister(f, &p.Args[r.IntN(mir.NumArgs)], r)
	},
	"wrong result": func(f *mir.Func, p *mir.Placed, r *rand.Rand) bool { return swapRegister(f, &p.Dst, r) },
	"wrong slot": func(f *mir.Func, p *mir.Placed, _ *rand.Rand) bool {
		p.Disp = (p.Disp + f.Target.SlotBytes[mir.Vector]) % max(int32(f.SpillBytes), 1)
		return p.Area == mir.Spills
	},
	"lost spill": func(f *mir.Func, p *mir.Placed, _ *rand.Rand) bool { return p.Op == mir.Spill && drop(f, p) },
	"lost move":  func(f *mir.Func, p *mir.Placed, _ *rand.Rand) bool { return p.Op == mir.Move && drop(f, p) },
	"lost constant": func(f *mir.Func, p *mir.Placed, _ *rand.Rand) bool {
		return p.Op != mir.Spill && f.Insts[p.Value].Is(mir.Constant) && drop(f, p)
	},
}

// A seeded fault may be harmless, as the loss of a second store is. So those that the checker accepts stay in the
// code, which must then still give the interpreter's results.
func TestTheCheckerRefusesEveryHarmfulFault(t *testing.T) {
	for name, seedFault := range faults {
		for _, on := range target.All {
			t.Run(on.Name+" "+name, func(t *testing.T) {
				b, seeded, refused := newBench(t), 0, 0
				codegen.Inspect(t, "regalloc", func(f *mir.Func) {
					for range 60 {
						code := pick(b.Rand, f.Blocks...).Code
						p := &code[b.IntN(len(code))]
						original := *p
						if !seedFault(f, p, b.Rand) {
							*p = original
							continue
						}
						seeded++
						if f.Verify() != nil {
							*p, refused = original, refused+1
						}
					}
				})
				b.isa = on
				b.checkRandomPrograms(12)
				assert.Greater(t, refused, max(seeded/2, 5))
			})
		}
	}
}
