package exec

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/exec/internal/native"
	"github.com/weftcl/weft/exec/internal/spmd"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
)

// maxVariants is how often a kernel is specialized. Further launches share a few general variants.
const maxVariants = 12

// variantKey is what a variant assumes of its launches. But for few and fewAcross, it holds nothing that grows with the range,
// so that a trial launch of one work-group warms up the real one.
type variantKey struct {
	opt.Launch
	Tuning
	// anyShape is set if the local size is ours to choose, and the range has room for lanes along dimension 1.
	anyShape bool
	// fewAcross is set if the groups are small enough for bundles, but too few along dimension 0.
	fewAcross bool
	// few is set if there are too few work-items to fill the lanes. Most variants serve either way.
	few bool
}

func (a *variantKey) equal(b *variantKey) bool {
	return a.LocalSize == b.LocalSize && a.ZeroOffset == b.ZeroOffset && a.SmallRange == b.SmallRange &&
		a.SmallObjects == b.SmallObjects && a.Disjoint == b.Disjoint && a.Tuning == b.Tuning && a.anyShape == b.anyShape &&
		a.fewAcross == b.fewAcross && slices.Equal(a.Known, b.Known)
}

// keyFor returns the key of the variant that suits a launch best. Unoptimized code assumes nothing, and so suits all.
func (r *run) keyFor(l *Launch) variantKey {
	lacksJIT := l.Tuning.Stage == Machine && r.kernel.executor.engine == Interpreter
	if lacksJIT || l.Tuning.Stage == Source || l.Inspection != nil {
		return variantKey{Tuning: Tuning{Stage: Source}}
	}
	return r.describe(l)
}

// describe derives the facts of a launch. A local size of our own choosing is not among them: it changes
// with the global size, which would cost a compilation for each length of array. Nor is one that
// some groups fall short of.
func (r *run) describe(l *Launch) variantKey {
	h, facts := &r.header, opt.Launch{SmallRange: true, SmallObjects: true, Disjoint: true, Known: r.known[:0]}
	if !r.sizeVaries {
		facts.LocalSize = toInts(h.LocalSize)
	} else if r.kernel.survey().lockstep && h.LocalSize[1]*h.LocalSize[2] == 1 {
		facts.LocalSize = [3]int{0, 1, 1} // so no sub-group spans two rows
	}
	facts.ZeroOffset = h.GlobalOffset == [3]uint64{}
	for d, size := range h.GlobalSize {
		facts.SmallRange = facts.SmallRange && h.GlobalOffset[d]+size <= analysis.MaxSmallRange
	}
	for i := range l.Args {
		switch arg := &l.Args[i]; arg.kind {
		case ir.ArgSampler:
			facts.Known = append(facts.Known, opt.KnownArg{Index: i, Bits: uint32(arg.number)})
		case ir.ArgImage:
			facts.Known = append(facts.Known, opt.KnownArg{Index: i, Bits: arg.image.Format})
		}
		if memory := l.Args[i].memory(); len(memory) > 0 {
			facts.SmallObjects = facts.SmallObjects && isSmall(memory)
			for j := range i {
				facts.Disjoint = facts.Disjoint && !overlap(memory, l.Args[j].memory())
			}
		}
	}
	if slices.ContainsFunc(l.Args, Arg.isUnbounded) {
		facts.SmallObjects, facts.Disjoint = false, false
	}
	r.known = facts.Known
	tuning := r.kernel.executor.plans.steer(l.Tuning, r.kernel.source.Name)
	mayBundle := !r.sizeVaries && volume(h.LocalSize) <= plan.SmallGroup && r.kernel.survey().cooperates
	return variantKey{
		Launch: facts, Tuning: tuning, anyShape: r.chosenSize && h.GlobalSize[1] >= shortestColumn,
		fewAcross: mayBundle && h.NumGroups[0] < shortestBundle, few: r.hasFewItems(),
	}
}

// generalize forgets the facts that can take many values.
func (k *Kernel) generalize(key variantKey) variantKey {
	if key.ZeroOffset, key.Known = false, nil; key.LocalSize != k.source.Kernel.RequiredLocalSize {
		key.LocalSize = [3]int{}
	}
	return key
}

// variant is a kernel in a form that an engine runs: either program or code is set.
type variant struct {
	key       variantKey
	program   *interp.Program
	variables *variables

	code        *native.Code
	entry       int
	stackSize   int64
	position    func(offset int) *ir.Pos
	compileTime time.Duration

	// The rest describes a group function.
	arena   spmd.Arena
	plan    string
	rivals  []string
	contest *contest // nil unless other plans may take over
	// granule is how many neighbouring groups run best in one call.
	granule uint64
	// wantsColumns is set if groups of our choosing should be long in dimension 1.
	wantsColumns bool
	// wantsRows, unless 0, is how many rows they should have.
	wantsRows  uint64
	ignoresFew bool

	cost  atomic.Uint64 // the bits of an estimate of nanoseconds for each work-item; 0 at first
	users atomic.Int64  // the kernel, each launch, and the compilation of a rival
	// isListed is set while the kernel is among the users.
	isListed atomic.Bool
}

// runsGroups reports whether the variant is a group function rather than the code of one work-item.
func (v *variant) runsGroups() bool { return v.arena.Groups > 0 }

func (v *variant) suits(key *variantKey) bool {
	return v.key.equal(key) && (v.ignoresFew || v.key.few == key.few)
}

// retain fails if the variant was freed meanwhile.
func (v *variant) retain() bool {
	for n := v.users.Load(); n > 0; n = v.users.Load() {
		if v.users.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

func (v *variant) release() {
	if v.contest != nil {
		v.contest.sweep()
	}
	if v.users.Add(-1) > 0 {
		return
	}
	if v.contest != nil {
		v.contest.free()
	}
	v.variables.release()
	if v.code != nil {
		v.code.Free()
	}
}

func (k *Kernel) loadVariants() []*variant {
	if variants := k.variants.Load(); variants != nil {
		return *variants
	}
	return nil
}

// findVariant returns a retained variant that suits key, or else the key of the one to compile.
func (k *Kernel) findVariant(key variantKey) (*variant, variantKey) {
	variants := k.loadVariants()
	for _, general := range [...]bool{false, true} {
		if general && (len(variants) >= maxVariants || key.General) {
			key = k.generalize(key)
		}
		for _, v := range variants {
			if v.suits(&key) && v.retain() {
				return v, key
			}
		}
	}
	return nil, key
}

// variantFor returns a variant that the caller must release.
func (k *Kernel) variantFor(wanted variantKey) (*variant, error) {
	if v, _ := k.findVariant(wanted); v != nil {
		return v, nil
	}
	k.compiling.Lock()
	defer k.compiling.Unlock()
	v, key := k.findVariant(wanted)
	if v != nil {
		return v, nil
	}
	key.Known = slices.Clone(key.Known)
	v = &variant{key: key, variables: k.variables}
	if err := k.variables.retain(); err != nil {
		return nil, err
	}
	v.users.Store(1)
	defer v.release()
	if err := k.prepare(v); err != nil {
		return nil, err
	}
	if v.code != nil && k.executor.remarks != nil {
		k.remarkOn(v)
	}
	v.contest = k.newContest(v)
	v.users.Add(2)
	v.isListed.Store(true)
	variants := append(slices.Clip(k.loadVariants()), v)
	k.variants.Store(&variants)
	return v, nil
}

func (k *Kernel) dropVariants() {
	k.compiling.Lock()
	defer k.compiling.Unlock()
	variants := k.loadVariants()
	k.variants.Store(nil)
	for _, v := range variants {
		v.isListed.Store(false)
		v.release()
	}
}
