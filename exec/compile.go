package exec

import (
	"slices"
	"time"

	"github.com/weftcl/weft/exec/internal/codegen"
	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/exec/internal/native"
	"github.com/weftcl/weft/exec/internal/spmd"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/clock"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
	"github.com/weftcl/weft/internal/pass"
	"github.com/weftcl/weft/internal/process"
)

// Passes lists the passes that instruments can name, in the order of the stages.
func Passes() []pass.Info { return slices.Concat(opt.Passes(), spmd.Passes(), codegen.Passes()) }

// compiled is a kernel at some stage.
type compiled struct {
	ir       *ir.Func                 // nil at the stage Machine
	group    *spmd.Group              // from the stage Vectorized on, without its IR
	object   *codegen.Object          // only at the stage Machine
	position func(offset int) *ir.Pos // of an instruction of the object
	cost     time.Duration            // of making the object, in whichever process
}

// compile takes the kernel as far as the key's stage. It is the only way there, for launches and listings alike.
// Each stage consumes the IR of the one before, so the listing, unless nil, is written on the way.
func (k *Kernel) compile(key variantKey, listing *Listing) (compiled, error) {
	f, e, start := k.survey().expanded, k.executor, clock.Now()
	if key.Stage == Source {
		return compiled{ir: f}, nil
	}
	process.ReserveStack()
	f = opt.Kernel(f, key.Launch, e.instruments)
	listing.addOptimized(f)
	if key.Stage == Optimized {
		return compiled{ir: f}, nil
	}
	launch := spmd.Launch{LocalSize: key.LocalSize, AnyShape: key.anyShape, FewAcross: key.fewAcross, Disjoint: key.Disjoint, Few: key.few}
	options := spmd.Options{Launch: launch, Target: e.target(), Instruments: e.instruments}
	if err := key.steer(&options); err != nil {
		return compiled{}, k.errorf(ErrInvalidLaunch, "%v", err)
	}
	group := spmd.Vectorize(f, options)
	listing.addGroup(group)
	f, group.Func = group.Func, nil // a variant keeps the group, and should not keep its IR
	if key.Stage == Vectorized {
		return compiled{ir: f, group: group}, nil
	}
	object, err := codegen.Compile(f, codegen.Options{Target: e.target(), External: k.variables.globals, Instruments: e.instruments})
	if err != nil {
		return compiled{}, k.errorf(ErrCompiler, "%v", err)
	}
	listing.addObject(object)
	return compiled{group: group, object: object, position: object.Position, cost: clock.Now() - start}, nil
}

// prepare compiles a new variant, and hands the result to its engine.
func (k *Kernel) prepare(v *variant) error {
	c, err := k.compileOrRestore(v.key)
	if err != nil {
		return err
	}
	v.ignoresFew = c.group == nil || c.group.IgnoresFew
	if g := c.group; g != nil {
		v.arena, v.granule, v.wantsColumns, v.plan, v.rivals = g.Arena, uint64(g.Granule), g.WantsColumns, g.Plan.String(), g.Rivals
		v.wantsRows = uint64(g.WantsRows)
	}
	if c.object != nil {
		v.position, v.compileTime = c.position, c.cost
		return k.load(v, c.object)
	}
	return k.translate(v, c.ir)
}

func (k *Kernel) load(v *variant, object *codegen.Object) (err error) {
	relocs := make([]native.Reloc, len(object.Relocs))
	for i, reloc := range object.Relocs {
		relocs[i] = native.Reloc(reloc)
	}
	if v.code, err = native.Load(k.variables.link(object), relocs...); err != nil {
		return k.errorf(ErrResources, "%v", err)
	}
	if k.executor.perf {
		if err := nameForPerf(v.code, object.Symbols); err != nil {
			return k.errorf(ErrResources, "WEFT_PERF: %v", err)
		}
	}
	v.entry, v.stackSize = object.Entry, object.StackSize
	return nil
}

func (k *Kernel) translate(v *variant, f *ir.Func) (err error) {
	if v.program, err = interp.TranslatePinned(f, k.variables.addresses); err != nil {
		return k.errorf(ErrCompiler, "%v", err)
	}
	if !v.runsGroups() && k.takesTurns() {
		v.program.TakeTurns()
	}
	return nil
}

// takesTurns reports whether the work-items wait for each other, as at a lock. That is recognized in optimized code,
// as for the JIT, so that the engines agree on it.
func (k *Kernel) takesTurns() bool {
	if !k.survey().observesInLoop {
		return false
	}
	f := opt.Kernel(k.survey().expanded, opt.Launch{}, nil)
	for _, callee := range f.CallTree() {
		ir.Loops(ir.Dominators(callee)).Canonicalize()
	}
	var analyses analysis.Program
	// One variant serves all launches here. Its work-items give way when they spin, so buffers that overlap cannot hang it.
	return analyses.Of(f).Waits(true).Worst() == analysis.AwaitsSignal
}
