package plan

import (
	"cmp"
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

const (
	// maxStretches bounds the pairs that are tested for overlap.
	maxStretches = 8
	// maxIndexStep keeps the distance that an index goes in a whole loop within 64 bits.
	maxIndexStep = 1 << 20
)

// Stretch is the memory that one access of a loop goes through: element by element, up or down, or one element
// that it only reads.
type Stretch struct {
	Access *ir.Value
	Stride int64 // in bytes
}

// Pointer returns the address of the access.
func (s Stretch) Pointer() *ir.Value { return s.Access.Args[0] }

// WrapTest is a narrow integer in an address that moves evenly only if it does not wrap before it is extended.
// That is tested before the loop, on its first and its last value.
type WrapTest struct {
	Index     *ir.Value
	Extension ir.Op
	Step      int64
}

// addStretch reports whether an access goes through a stretch.
func (c *IterationLoop) addStretch(f *analysis.Func, access *ir.Value) bool {
	pointer, size := access.Args[0], int64(access.DataType().Size())
	step, precision := f.StepOf(pointer, c.Loop)
	stride, isConstant := step.Constant()
	isDense := stride == size || stride == -size || stride == 0 && access.Op == ir.OpLoad
	if precision == analysis.NoStep || !isConstant || !isDense || len(c.Stretches) == maxStretches {
		return false
	}
	c.Stretches = append(c.Stretches, Stretch{access, stride})
	isInput := func(v *ir.Value) bool { return v == c.Counter || !c.Loop.Defines(v) }
	return isFormula(pointer, 2*maxFormulaDepth, isInput) && c.addWrapTests(f, pointer)
}

// addWrapTests lists what must not wrap for the step of v to hold, and reports whether all of that can be tested.
func (c *IterationLoop) addWrapTests(f *analysis.Func, v *ir.Value) bool {
	_, precision := f.StepOf(v, c.Loop)
	if precision != analysis.Approximate {
		return true
	}
	var testable bool
	switch v.Op {
	case ir.OpLShr, ir.OpAShr:
	case ir.OpSExt, ir.OpZExt:
		testable = c.addWrapTest(f, v.Args[0], v.Op)
	case ir.OpPtrAdd:
		isSafe := v.Args[1].Type == ir.I64 || v.Flags&ir.InBounds != 0 // a valid index into a small object is far from wrapping
		testable = isSafe || c.addWrapTest(f, v.Args[1], ir.OpSExt)
	default:
		testable = true
	}
	return testable && !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !c.addWrapTests(f, arg) })
}

func (c *IterationLoop) addWrapTest(f *analysis.Func, index *ir.Value, extension ir.Op) bool {
	step, _ := f.StepOf(index, c.Loop)
	n, isConstant := step.Constant()
	test := WrapTest{index, extension, n}
	if !slices.Contains(c.WrapTests, test) {
		c.WrapTests = append(c.WrapTests, test)
	}
	return isConstant && -maxIndexStep <= n && n <= maxIndexStep
}

// walksDown reports whether more stretches go down than up.
func (c *IterationLoop) walksDown() bool {
	balance := 0
	for _, s := range c.Stretches {
		balance += cmp.Compare(s.Stride, 0)
	}
	return balance < 0
}
