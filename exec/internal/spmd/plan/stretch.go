package plan

import (
	"cmp"
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// The memory of a loop whose iterations are lanes. Two accesses that may meet, of which one is a store, are either shown
// to meet only within an iteration, or tested before the loop, or else kept in order.

const (
	// maxAccesses bounds the pairs that are looked at, and maxOverlapTests those that are tested.
	maxAccesses     = 96
	maxOverlapTests = 28
	// MaxStep keeps the distance that an index or a pointer goes in a whole loop within 64 bits.
	MaxStep = 1 << 26
)

// Memory says how the accesses of a loop move, and what must be tested for that to hold.
type Memory struct {
	// Strides has the pointers that move by a constant number of bytes.
	Strides map[*ir.Value]int64
	// Apart are the stretches that must not overlap.
	Apart [][2]Stretch
	// Spaced are the stretches whose step must be at least their size.
	Spaced    []Stretch
	WrapTests []WrapTest
	// Steps are those that only the launch knows, and that must not exceed MaxStep.
	Steps []analysis.Step

	stretches []Stretch
}

// Stretch is the memory that an access goes through in even steps: Size bytes at Offset from Base.
type Stretch struct {
	Access, Base *ir.Value
	Offset, Size int64
	Step         analysis.Step
}

// WrapTest is a narrow integer that moves evenly only if it does not wrap before it is extended.
// That is tested before the loop, on its first and its last value.
type WrapTest struct {
	Index     *ir.Value
	Extension ir.Op
}

// conflicts are what the order of accesses asks of the distribution.
type conflicts struct {
	// serial may meet those of other iterations.
	serial map[*ir.Value]bool
	// earlier gives the accesses that one may meet in its own iteration, and that come before it.
	earlier map[*ir.Value][]*ir.Value
}

// stride returns the bytes from one iteration to the next, with no sign, or -1 if only the launch knows.
func (s Stretch) stride() int64 {
	if n, isConstant := s.Step.Constant(); isConstant {
		return max(n, -n)
	}
	return -1
}

func (s Stretch) isDense() bool { return s.stride() == s.Size }

// staysClearOf reports whether a stretch lies so far from another with its base that they cannot meet in one run of iterations.
func (s Stretch) staysClearOf(other Stretch) bool {
	gap := max(s.Offset-other.Offset-other.Size, other.Offset-s.Offset-s.Size)
	return s.stride() >= 0 && gap >= (IterationLanes-1)*s.stride()
}

func (m *Memory) stretchOf(access *ir.Value) (s Stretch, found bool) {
	if i := slices.IndexFunc(m.stretches, func(s Stretch) bool { return s.Access == access }); i >= 0 {
		return m.stretches[i], true
	}
	return s, false
}

// isScattered reports whether v is an access whose lanes are neither neighbours nor one element that they read.
func (m *Memory) isScattered(v *ir.Value) bool {
	s, found := m.stretchOf(v)
	isBroadcast := s.stride() == 0 && v.Op == ir.OpLoad
	isPlain := found && (s.isDense() || isBroadcast)
	return isLoadOrStore(v) && !isPlain
}

// findConflicts fills in the Memory, and reports whether its tests are few enough.
func (c *IterationLoop) findConflicts(k *kernel.Kernel) (found conflicts, ok bool) {
	c.Strides, found = map[*ir.Value]int64{}, conflicts{map[*ir.Value]bool{}, map[*ir.Value][]*ir.Value{}}
	accesses := slices.DeleteFunc(slices.Collect(c.Values), func(v *ir.Value) bool { return !isLoadOrStore(v) })
	if len(accesses) > maxAccesses {
		return found, false
	}
	for i, v := range accesses {
		c.addStretch(v)
		// Where the lanes of one store meet, the last wins. That is the right order, unless an inner loop repeats it.
		if v.Op == ir.OpStore && c.isInInnerLoop(v) {
			c.separate(v, v, found)
		}
		for _, earlier := range accesses[:i] {
			writes := v.Op == ir.OpStore || earlier.Op == ir.OpStore
			if writes && mayMeet(k, c.f, earlier, v) {
				c.separate(earlier, v, found)
			}
		}
	}
	return found, len(c.Apart) <= maxOverlapTests
}

func mayMeet(k *kernel.Kernel, f *analysis.Func, x, y *ir.Value) bool {
	p, q := x.Args[0].Type.Space, y.Args[0].Type.Space
	inOtherSpaces := p != q && p != ir.SpaceGeneric && q != ir.SpaceGeneric
	isNeverWritten := func(v *ir.Value) bool { return v.Flags&ir.Stable != 0 && !v.Args[0].MayBePrivate() }
	if inOtherSpaces || isNeverWritten(x) || isNeverWritten(y) {
		return false
	}
	root, other := f.Root(x.Args[0]), f.Root(y.Args[0])
	isArgument := func(v *ir.Value) bool { return v.Op == ir.OpParam && int(v.Aux) < k.NumArgs }
	isRestricted := func(v *ir.Value) bool { return k.Func.Kernel.Args[v.Aux].Restrict }
	switch {
	case root == other:
		return true
	case isArgument(root) && isArgument(other):
		return !k.Disjoint && !isRestricted(root) && !isRestricted(other)
	}
	return root.Op != ir.OpAlloca || other.Op != ir.OpAlloca
}

// separate finds a way to keep two accesses from meeting in different iterations.
func (c *IterationLoop) separate(earlier, later *ir.Value, found conflicts) {
	x, xIsEven := c.stretchOf(earlier)
	y, yIsEven := c.stretchOf(later)
	both := x
	both.Offset = min(x.Offset, y.Offset)
	both.Size = max(x.Offset+x.Size, y.Offset+y.Size) - both.Offset
	switch areEven := xIsEven && yIsEven; {
	case areEven && x.Base != y.Base:
		c.Apart = append(c.Apart, [2]Stretch{x, y})
	case areEven && x.staysClearOf(y):
	case areEven && both.stride() < 0:
		c.Spaced = append(c.Spaced, both)
		fallthrough
	case areEven && both.stride() >= both.Size:
		found.earlier[later] = append(found.earlier[later], earlier)
	default:
		found.serial[earlier], found.serial[later] = true, true
	}
}

func (c *IterationLoop) addStretch(access *ir.Value) {
	base, offset := analysis.SplitOffsetBelow(access.Args[0], MaxStep)
	step, isEven := c.StepOf(base)
	if !isEven {
		return
	}
	before := c.Memory
	if !c.addStep(step) || !c.addWrapTests(base, c.Flow.IsCertain(access.Block)) {
		c.Memory = before
		return
	}
	c.stretches = append(c.stretches, Stretch{access, base, offset, access.AccessSize(), step})
	if stride, isConstant := step.Constant(); isConstant && c.Defines(base) {
		c.Strides[base] = stride
	}
}

// addStep reports whether a step may be small enough.
func (c *IterationLoop) addStep(step analysis.Step) bool {
	n, isConstant := step.Constant()
	if !isConstant && !slices.ContainsFunc(c.Steps, step.Equal) {
		c.Steps = append(c.Steps, step)
	}
	return -MaxStep <= n && n <= MaxStep
}

// addWrapTests lists what must not wrap for the step of v to hold, and reports whether all of that can be tested.
// What was proved of a value holds only in the iterations that use it.
func (c *IterationLoop) addWrapTests(v *ir.Value, isAlwaysUsed bool) bool {
	_, precision := c.f.StepOf(v, c.Loop)
	isProved := isAlwaysUsed && precision != analysis.Approximate
	if isProved || c.f.IsInvariant(v, c.Loop) {
		return true
	}
	var testable bool
	switch v.Op {
	case ir.OpPhi:
		return true
	case ir.OpLShr, ir.OpAShr:
	case ir.OpSExt, ir.OpZExt:
		testable = c.addWrapTest(v.Args[0], v.Op)
	case ir.OpPtrAdd:
		index := v.Args[1]
		step, _ := c.StepOf(index)
		// A valid index into a small object is far from wrapping.
		isSafe := index.Type == ir.I64 || isAlwaysUsed && v.Flags&ir.InBounds != 0 && c.addStep(step)
		testable = isSafe || c.addWrapTest(index, ir.OpSExt)
	default:
		testable = true
	}
	return testable && !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !c.addWrapTests(arg, isAlwaysUsed) })
}

func (c *IterationLoop) addWrapTest(index *ir.Value, extension ir.Op) bool {
	step, _ := c.StepOf(index)
	if test := (WrapTest{index, extension}); len(step) > 0 && !slices.Contains(c.WrapTests, test) {
		c.WrapTests = append(c.WrapTests, test)
	}
	return c.addStep(step)
}

// walksDown reports whether more stretches go down than up, and no store depends on the order.
func (c *IterationLoop) walksDown() bool {
	balance := 0
	for _, s := range c.stretches {
		stride, _ := s.Step.Constant()
		balance += cmp.Compare(stride, 0)
	}
	return balance < 0 && !ir.Any(c.Values, func(v *ir.Value) bool { return v.Op == ir.OpStore && c.isScattered(v) })
}
