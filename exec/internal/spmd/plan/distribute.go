package plan

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Loop distribution. What depends on the iteration before must stay in order, and the rest can be lanes. So each run of
// iterations has a vector part, and then a serial part to which the first hands its values:
//
//	for (k = 0; k < n; k++)              t[0..16] = exp(a[k..k+16]);
//		b[k] = s += exp(a[k]);    =>     for (j = 0; j < 16; j++) b[k + j] = s += t[j];
//
// A maximum and its place seldom change, and a long sum of floats seldom changes its exponent. If the serial part holds
// nothing else, the vector part guesses that, and the serial part only runs when the guess has failed.

// Distribution is a loop in two parts. A phi of the header that is in none of the lists moves evenly.
type Distribution struct {
	// Reductions collect integers in each lane.
	Reductions []*analysis.Reduction
	// Scans do so too, but the loop reads their results so far.
	Scans []Scan
	// Lasts are the phis that the loop itself does not read.
	Lasts []*ir.Value
	// Carried are the phis of the serial part.
	Carried []*ir.Value
	// Guessed is set if the vector part guesses that those do not change, but for the Sums among them.
	Guessed bool
	Sums    []*analysis.Reduction

	// Vector and Serial are the operations and branches of each part.
	Vector, Serial map[*ir.Value]bool
	// Handed are the values that the serial part takes from the lanes.
	Handed []*ir.Value
	// Gate is nil unless the serial part is sparse.
	Gate *Gate
}

// Scan is a running total of integers. Its Part runs before the vector part, and finds what each lane adds.
type Scan struct {
	*analysis.Reduction
	Part map[*ir.Value]bool
}

// HasSerialPart reports whether anything must stay in order.
func (d *Distribution) HasSerialPart() bool { return len(d.Carried)+len(d.Serial) > 0 }

// distribute reports whether the serial part stays out of inner loops.
func (c *IterationLoop) distribute(conflicts conflicts, mayGuess bool) bool {
	isOrdered := conflicts.serial
	for _, phi := range c.Header.Phis() {
		isOrdered[phi] = !c.addVariable(phi, conflicts)
	}
	c.addDependents(isOrdered, conflicts.earlier)
	isInLanes := func(phi *ir.Value) bool { return !isOrdered[phi] }
	c.Carried = slices.DeleteFunc(slices.Clone(c.Header.Phis()), isInLanes)
	c.Reductions = slices.DeleteFunc(c.Reductions, func(r *analysis.Reduction) bool { return isOrdered[r.Phi] })
	c.Scans = slices.DeleteFunc(c.Scans, func(s Scan) bool { return isOrdered[s.Phi] })
	c.Lasts = slices.DeleteFunc(c.Lasts, func(phi *ir.Value) bool { return isOrdered[phi] })
	c.findSerialPart(isOrdered)
	if ir.Any(c.Values, func(v *ir.Value) bool { return c.Serial[v] && c.isInInnerLoop(v) }) {
		return false
	}
	c.Gate = c.findGate()
	if mayGuess {
		c.findGuesses()
	}
	c.findVectorPart(isOrdered)
	return true
}

// addVariable reports whether a phi can be in lanes, as long as nothing serial goes into it.
func (c *IterationLoop) addVariable(phi *ir.Value, conflicts conflicts) bool {
	switch _, isEven := c.StepOf(phi); {
	case isEven:
		return true
	case !c.isRead(phi):
		c.Lasts = append(c.Lasts, phi)
		return true
	case phi.Type.IsVector():
		return false
	}
	if r := c.f.ReductionOf(phi); r != nil {
		c.Reductions = append(c.Reductions, r)
		return true
	}
	return c.addScan(phi, conflicts)
}

// addScan asks that the terms need no other variable but counters, and no store of their own iteration.
func (c *IterationLoop) addScan(phi *ir.Value, conflicts conflicts) bool {
	part := c.slice([]*ir.Value{c.Next(phi)}, c.hasStride)
	isUnknown := func(v *ir.Value) bool {
		_, isEven := c.StepOf(v)
		return c.IsVariable(v) && v != phi && !isEven
	}
	for v := range part {
		if len(conflicts.earlier[v]) > 0 || slices.ContainsFunc(v.Args, isUnknown) {
			return false
		}
	}
	r := c.f.ScanOf(phi, func(v *ir.Value) bool { return part[v] })
	if r != nil {
		c.Scans = append(c.Scans, Scan{r, part})
	}
	return r != nil
}

func (c *IterationLoop) hasStride(v *ir.Value) bool {
	_, found := c.Strides[v]
	return found
}

func (c *IterationLoop) isRead(phi *ir.Value) bool {
	return ir.Any(c.Values, func(v *ir.Value) bool { return slices.Contains(v.Args, phi) })
}

// isWork reports whether a part may hold v. The exit is in neither, as the iterations are counted beforehand.
func (c *IterationLoop) isWork(v *ir.Value) bool {
	if v.Op.Is(ir.Terminator) {
		return c.Flow.Branches(v.Block)
	}
	return !v.Op.Is(ir.Hint)
}

// addDependents adds to a set all that depends on it.
func (c *IterationLoop) addDependents(set map[*ir.Value]bool, earlier map[*ir.Value][]*ir.Value) {
	var inputs []*ir.Value
	for changed := true; changed; {
		changed = false
		for v := range c.Values {
			if set[v] || !c.isWork(v) {
				continue
			}
			inputs = append(c.Flow.Inputs(inputs[:0], v), earlier[v]...)
			if slices.ContainsFunc(inputs, func(input *ir.Value) bool { return set[input] }) {
				set[v], changed = true, true
			}
		}
	}
}

// slice returns the roots with all that they depend on in their iteration, as far as the values that are given.
func (c *IterationLoop) slice(roots []*ir.Value, isGiven func(*ir.Value) bool) map[*ir.Value]bool {
	found := map[*ir.Value]bool{}
	for len(roots) > 0 {
		v := roots[len(roots)-1]
		roots = roots[:len(roots)-1]
		if c.Defines(v) && !c.IsVariable(v) && !found[v] && !isGiven(v) {
			found[v], roots = true, c.Flow.Inputs(roots, v)
		}
	}
	return found
}

func (c *IterationLoop) nextValues(phis []*ir.Value) (values []*ir.Value) {
	for _, phi := range phis {
		values = append(values, c.Next(phi))
	}
	return values
}

func (c *IterationLoop) stores(matches func(*ir.Value) bool) []*ir.Value {
	return slices.DeleteFunc(slices.Collect(c.Values), func(v *ir.Value) bool { return v.Op != ir.OpStore || !matches(v) })
}

// findSerialPart also gives it the branches that lead to its work. It computes for itself what moves evenly.
func (c *IterationLoop) findSerialPart(isOrdered map[*ir.Value]bool) {
	roots := append(c.nextValues(c.Carried), c.stores(func(v *ir.Value) bool { return isOrdered[v] })...)
	c.Serial = c.slice(roots, func(v *ir.Value) bool {
		if isOrdered[v] || v.Op == ir.OpBranch {
			return false
		}
		if _, isEven := c.StepOf(v); !isEven && !slices.Contains(c.Handed, v) {
			c.Handed = append(c.Handed, v)
		}
		return true
	})
}

func (c *IterationLoop) findVectorPart(isOrdered map[*ir.Value]bool) {
	roots := slices.Concat(c.Handed, c.nextValues(c.Lasts), c.stores(func(v *ir.Value) bool { return !isOrdered[v] }))
	for _, r := range c.Reductions {
		roots = append(roots, c.Next(r.Phi))
	}
	if c.Guessed {
		roots = append(roots, c.nextValues(c.Carried)...)
	}
	c.Vector = c.slice(roots, c.hasStride)
}

// findGuesses asks that the serial part touch no memory, since lanes run it with values that may be wrong.
func (c *IterationLoop) findGuesses() {
	if len(c.Carried) == 0 || ir.Any(c.Values, func(v *ir.Value) bool { return c.Serial[v] && (isLoadOrStore(v) || v.Op == ir.OpCall) }) {
		return
	}
	var sums []*analysis.Reduction
	for _, phi := range c.Carried {
		switch sum := c.f.SumOf(phi); {
		case sum != nil && !phi.Type.IsVector():
			sums = append(sums, sum)
		case !mayStay(phi, c.Next(phi), 2*maxFormulaDepth):
			return
		}
	}
	// A gate already passes over the runs in which nothing changes. Only a long sum gains more by a guess.
	if isLongSum := len(sums) == len(c.Carried) && (c.trips == 0 || c.trips >= longSum); c.Gate == nil || isLongSum {
		c.Guessed, c.Sums = true, sums
	}
}

// mayStay reports whether next is a choice, of which one outcome is the phi as it is.
func mayStay(phi, next *ir.Value, depth int) bool {
	isChoice := next.Op.In(ir.ClassMinMax) || slices.Contains([]ir.Op{ir.OpPhi, ir.OpSelect, ir.OpFMin, ir.OpFMax}, next.Op)
	isVariable := next.Op == ir.OpPhi && next.Block == phi.Block
	if isVariable || !isChoice || depth == 0 {
		return next == phi
	}
	return slices.ContainsFunc(next.Args, func(arg *ir.Value) bool { return mayStay(phi, arg, depth-1) })
}
