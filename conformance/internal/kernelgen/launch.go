package kernelgen

import (
	"fmt"
	"math"
)

// Launch is how a program is run. Between them, launches ask for every kind of variant that a kernel can have.
type Launch struct {
	// Local is all zero if the choice is the executor's. It need not divide Global.
	Global, Local, Offset [3]uint64
	Threads               int
	// General asks for the variant that launches share once a kernel has had too many.
	General bool
	// Overlap, unless zero, makes the buffers twin and stretch parts of out, and says where they start.
	Overlap int
	// FarBytes is the size of the object far: zero, or a little over 2 or 4 GB.
	FarBytes int64
	FarRoute Route

	// N is a little below the number of work-items. Skew is how many of them it takes to carry
	// an int from big past INT_MAX, and an index from at past 2 GB.
	N, Skew uint32
}

// Route is how a kernel comes by its pointer to far.
type Route string

// The routes.
const (
	AsBuffer        Route = "buffer"
	AsPointer       Route = "pointer argument"
	AsSharedBlock   Route = "ulong into a listed allocation"
	AsHostAddress   Route = "ulong into the process"
	AsStoredPointer Route = "pointer behind a void pointer"
)

var routes = []Route{AsBuffer, AsPointer, AsSharedBlock, AsHostAddress, AsStoredPointer}

// isHidden reports whether the launch's arguments say nothing of the object.
func (r Route) isHidden() bool {
	return r == AsSharedBlock || r == AsHostAddress || r == AsStoredPointer
}

const maxItems = 512

// Items returns the number of work-items.
func (l *Launch) Items() int { return volume(l.Global) }

func volume(size [3]uint64) int { return int(size[0] * size[1] * size[2]) }

// isRagged reports whether the last groups of some dimension are smaller than the others.
func (l *Launch) isRagged() bool {
	for dim, size := range l.Local {
		if size != 0 && l.Global[dim]%size != 0 {
			return true
		}
	}
	return false
}

func (l *Launch) String() string {
	return fmt.Sprintf("global %v, local %v, offset %v, %d threads, general %v, overlap %d, far %#x %s\n// n = %d, big = INT_MAX - %d, back = -big, at = big + 1",
		l.Global, l.Local, l.Offset, l.Threads, l.General, l.Overlap, l.FarBytes, l.FarRoute, l.N, l.Skew)
}

func (g *generator) chooseLaunch() {
	p := g.program
	for p.Items() == 0 || p.Items() > maxItems {
		g.chooseRange()
	}
	if g.chance(15) {
		p.Local = [3]uint64{}
	} else {
		p.features |= knownGroups
	}
	if g.chance(30) {
		p.Offset[0] = pick(g, 5, 5, 64, 1000, math.MaxInt32-p.Global[0], 1<<31-40, 1<<31+64, 1<<32-20, 1<<33)
		p.Offset[1] = pick[uint64](g, 0, 0, 0, 3, 3, 1<<31-1)
	}
	if g.chance(25) {
		p.Overlap = 1 + g.IntN(4)
	}
	if g.chance(18) {
		g.chooseFar()
	}
	p.Threads, p.General = pick(g, 1, 1, 2, 4), g.chance(12)
	p.N, p.Skew = uint32(max(p.Items()-g.IntN(10), 1)), pick[uint32](g, 1, 3, 8, 13, 21, 37)
}

func (g *generator) chooseRange() {
	p := g.program
	p.Local, p.Global = [3]uint64{1, 1, 1}, [3]uint64{1, 1, 1}
	if g.chance(4) { // a handful of work-items
		p.Global[0] = 1 + g.Uint64N(6)
		p.Local[0] = pick(g, 1, p.Global[0])
		return
	}
	if g.chance(10) { // many small groups, which may run in bundles
		p.Local = pick(g, [3]uint64{1, 1, 1}, [3]uint64{1 + g.Uint64N(8), 1, 1}, [3]uint64{1 + g.Uint64N(3), 2, 1 + g.Uint64N(2)})
		p.Global = [3]uint64{p.Local[0] * (8 + g.Uint64N(70)), p.Local[1] * (1 + g.Uint64N(2)), p.Local[2]}
		p.features |= localMemory.when(g.chance(70))
		return
	}
	ragged := g.chance(15)
	for dim := range pick(g, 1, 1, 1, 2, 2, 3) {
		size, groups := pick[uint64](g, 1, 3, 4, 7, 8, 12, 16, 16, 24, 32, 32, 33, 64, 64, 64, 100, 128, 128), 1+g.Uint64N(4)
		if dim > 0 {
			size, groups = pick[uint64](g, 1, 2, 3, 4, 8, 12), 1+g.Uint64N(2)
		}
		if p.Local[dim], p.Global[dim] = size, size*groups; ragged {
			p.Global[dim] -= g.Uint64N(size)
		}
	}
	if volume(p.Local) > maxItems {
		p.Global[0] = 0
	}
}

func (g *generator) chooseFar() {
	p := g.program
	if p.FarBytes = 1<<31 + farWindow; g.chance(60) {
		p.FarBytes += 1 << 31
		p.features |= over4GB
	}
	p.FarRoute = pick(g, AsBuffer, pick(g, routes...), pick(g, routes...))
	p.features |= pick(g, farIsReadOnly, farIsReadOnly, farIsWritten)
}
