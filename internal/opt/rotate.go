package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Loop rotation. A copy of a loop's test goes in front of it, so that the body is sure to run once the loop is entered:
//
//	for (; k < n; k++)                 if (k < n)
//		c[i] += a[k];            =>        do c[i] += a[k]; while (++k < n);
//
// That is done only where it lets an access leave the loop, since a test at the top is the easier one to analyse.

// maxRotated is the most values in a header that rotation copies.
const maxRotated = 32

func rotate(f *function) bool {
	var chosen []*ir.Loop
	for l := range f.loopBodies {
		if l.gainsByRotation() {
			chosen = append(chosen, l.Loop)
		}
	}
	if chosen == nil {
		return false
	}
	regions := make([]int32, f.NumBlocks())
	for i, loop := range chosen {
		regions[loop.Header.ID] = int32(i + 1)
	}
	f.routeThroughMemory(regions)
	entries := make([]ir.Edge, len(chosen))
	for i, loop := range chosen {
		entries[i] = edgeInto(loop)
	}
	c := f.newLoopCopier()
	for i, loop := range chosen {
		header := loop.Header
		body := otherSuccessor(header, loop.ExitFrom(header))
		body.Unroll, header.Unroll = header.Unroll, 0
		for _, exit := range c.Copy([]*ir.Block{header}, entries[i]) {
			exit.Connect(exit.To)
		}
	}
	f.edgesChanged()
	return true
}

func (l *loopBody) gainsByRotation() bool {
	header := l.Header
	if l.ExitFrom(header) == nil || len(header.Values) > maxRotated {
		return false
	}
	last := l.lastCertain(header)
	return slices.ContainsFunc(l.accesses, func(v *ir.Value) bool {
		runsOnceEntered := v.Block != header && l.Loops().Of(v.Block) == l.Loop && l.Dominators().Dominates(v.Block, last)
		return runsOnceEntered && (l.isInvariantLoad(v) || l.isKeepable(v) || l.readersOf(v, header) != nil)
	})
}
