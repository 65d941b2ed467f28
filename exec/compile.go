package exec

import (
	"cmp"
	"strings"

	"github.com/weftcl/weft/exec/internal/codegen"
	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/exec/internal/native"
	"github.com/weftcl/weft/exec/internal/spmd"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
	"github.com/weftcl/weft/internal/tuning"
)

// compile takes the kernel through the stages, as far as the variant's key and the engine ask.
func (k *Kernel) compile(v *variant) error {
	f := k.survey().expanded
	if k.interpretsSource(v.key.Options) {
		return k.translate(v, f)
	}
	if f = opt.Kernel(f, v.key.Launch, nil); v.key.Stage == tuning.Optimized {
		return k.translate(v, f)
	}
	group := k.vectorize(f, v.key)
	f, group.Func = group.Func, nil // the variant keeps the group, and should not keep its IR
	v.localBytes, v.privateBytes, v.granule = group.LocalBytes, group.PrivateBytes, uint64(group.Granule)
	v.wantsColumns = group.WantsColumns
	if v.key.Stage == tuning.Vectorized {
		v.key.Trace.Record(v.key.Launch, f)
		return k.translate(v, f)
	}
	object, err := k.generate(f, v.key, k.variables.addresses)
	if err != nil {
		return k.errorf(ErrCompiler, "%v", err)
	}
	relocs := make([]native.Reloc, len(object.Relocs))
	for i, reloc := range object.Relocs {
		relocs[i] = native.Reloc(reloc)
	}
	if v.code, err = native.Load(object.Code, relocs...); err != nil {
		return k.errorf(ErrResources, "%v", err)
	}
	if k.executor.perf {
		if err := nameForPerf(v.code, object.Symbols); err != nil {
			return k.errorf(ErrResources, "WEFT_PERF: %v", err)
		}
	}
	v.entry, v.stackSize, v.position = object.Entry, object.StackSize, object.Position
	return nil
}

func (k *Kernel) interpretsSource(options tuning.Options) bool {
	return options.Stage == tuning.Source || k.executor.engine == Interpreter && options.Stage == tuning.Default
}

func (k *Kernel) translate(v *variant, f *ir.Func) (err error) {
	if v.program, err = interp.TranslatePinned(f, k.variables.addresses); err != nil {
		return k.errorf(ErrCompiler, "%v", err)
	}
	// Locks are recognized in optimized code, as for the JIT, so that the engines agree on them.
	if !v.runsGroups() && v.program.MayWait() && spmd.TakesTurns(opt.Kernel(k.survey().expanded, opt.Launch{}, nil)) {
		v.program.TakeTurns()
	}
	return nil
}

// isa returns the best instruction set that the CPU has and nobody has ruled out.
func (k *Kernel) isa(key variantKey) *target.Target {
	if key.Baseline {
		return target.Baseline()
	}
	return k.executor.isa()
}

func (k *Kernel) generate(f *ir.Func, key variantKey, addresses map[*ir.Global]uint64) (*codegen.Object, error) {
	return codegen.Compile(f, codegen.Options{Target: k.isa(key), Addresses: addresses})
}

func (k *Kernel) vectorize(f *ir.Func, key variantKey) *spmd.Group {
	return spmd.Vectorize(f, spmd.Options{
		LocalSize: key.LocalSize, Width: key.Width,
		AnyShape: key.anyShape, Target: k.isa(key),
	})
}

// Listing shows what the JIT makes of a kernel.
type Listing struct {
	Optimized string // the IR of one work-item
	Vector    string // the IR that runs work-groups
	Assembly  string
	Width     int      // the most work-items that run together
	Remarks   []string // where speed was won or lost, each after its position
}

// Listing compiles the kernel for the usual launch: no offset, and separate buffers that are small.
// A local size of zero stands for the kernel's required size, or else for any.
func (k *Kernel) Listing(local [3]int) (_ *Listing, err error) {
	defer k.catch(&err)
	if local == [3]int{} {
		local = k.source.Kernel.RequiredLocalSize
	} else {
		local = [3]int{max(local[0], 1), max(local[1], 1), max(local[2], 1)}
	}
	if max(local[0], local[1], local[2]) > feature.MaxWorkGroupSize || local[0]*local[1]*local[2] > feature.MaxWorkGroupSize {
		return nil, k.errorf(ErrInvalidLaunch, "local size %v has more than %d work-items", local, feature.MaxWorkGroupSize)
	}
	key := variantKey{Launch: opt.Launch{LocalSize: local, ZeroOffset: true, SmallRange: true, SmallObjects: true, Disjoint: true}}
	f := opt.Kernel(k.survey().expanded, key.Launch, nil)
	listing := &Listing{Optimized: textOf(f)}
	group := k.vectorize(f, key)
	listing.Vector, listing.Width = textOf(group.Func), group.Width
	for _, remark := range group.Remarks {
		listing.Remarks = append(listing.Remarks, cmp.Or(remark.Pos, k.source.Pos).String()+": "+remark.Text)
	}
	object, err := k.generate(group.Func, key, nil)
	if err != nil {
		return nil, k.errorf(ErrCompiler, "%v", err)
	}
	spilled := map[string]bool{}
	for _, pos := range object.Spills() {
		if remark := cmp.Or(pos, k.source.Pos).String() + ": value is spilled in an inner loop"; !spilled[remark] {
			spilled[remark], listing.Remarks = true, append(listing.Remarks, remark)
		}
	}
	listing.Assembly = object.Listing()
	return listing, nil
}

// textOf prints f and all that it calls, with dense numbers.
func textOf(f *ir.Func) string {
	var texts []string
	for _, callee := range f.CallTree() {
		texts = append(texts, callee.Clone().String())
	}
	return strings.Join(texts, "\n")
}
