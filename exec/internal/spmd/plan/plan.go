// Package plan decides how a kernel runs. It reads the IR and the target, changes nothing, and yields a Plan.
//
// A plan is made in three steps, since each looks at what the last has led to: the walk decides how IDs are computed,
// the strategy is weighed on that code, and regions exist only once the strategy has been carried out. In each step the
// cost model says what is wanted, or a given plan does, and then one function cuts that down to what is legal. So any
// plan may be given for any kernel, and all of them give the same bits.
package plan

import (
	"math/bits"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
)

// Plan is every choice that is made for one kernel.
type Plan struct {
	Walk kernel.Walk
	Strategy
	Regions []Region
	// ShortSpans is set if a walk across groups takes as few at a time as fill the lanes.
	ShortSpans bool
	// Deferred is set if a thread collects the atomic sums that the kernel never looks at, and adds them late.
	Deferred bool
}

// Strategy is how a whole kernel uses the vector registers.
type Strategy struct {
	// Lanes is set if work-items may become SIMD lanes.
	Lanes bool
	// Whole is set if explicit vectors then stay whole, several to a register. If not, they are split into their components.
	Whole bool
	// MaxWidth bounds the work-items that run together in any region. Private memory has so many copies.
	MaxWidth int
	// Transposed is set if lanes run along dimension 1.
	Transposed bool
	// Strips is set if the group runs the kernel's one loop a few iterations at a time.
	Strips bool
	// Unrolled is set if a loop in which each lane walks along its own row loads for several iterations at once.
	Unrolled bool
	// Fission is set if a loop with more sums than registers runs once for each part of them.
	Fission bool
	// Tiles is set if a loop that holds barriers asks for its next tile.
	Tiles bool
}

// Copies returns how many of each private variable the strategy needs.
func (s Strategy) Copies() int {
	if s.Lanes {
		return s.MaxWidth
	}
	return min(s.MaxWidth, maxUnits)
}

// Region is how one region runs.
type Region struct {
	Mode  Mode
	Width int
	// Rows is how many rows the wide body takes together, or 0 if one.
	Rows int
	// Wide is set if it has a body with every lane on, besides the general one.
	Wide bool
	// Bounded is set if it stops at the first work-item that has no work.
	Bounded bool
	// Columns is set if each run of lanes goes through all rows before the next starts.
	Columns bool
	// Streams is set if it asks for the memory of later work-items, and Ahead if for that of later iterations.
	Streams, Ahead bool
	// Bypass is set if its stores go past the caches in a launch that is too large for them.
	Bypass bool
	// Iterations is set if it runs one work-item at a time, with the iterations of its loops as lanes.
	Iterations bool
}

// Mode says how the work-items of a region share a core.
type Mode uint8

// The modes.
const (
	Scalar      Mode = iota // one at a time
	Once                    // one for all, as each would do the very same
	Interleaved             // side by side, in short turns
	Lanes                   // in SIMD lanes
)

const (
	// BaseWidth is the fewest lanes that are worth having. Costs are counted for that many.
	BaseWidth = 8
	// MaxMasked is the most work-items that run together under a mask, and maxWidth the most that do at all.
	MaxMasked = 64
	maxWidth  = 2 * MaxMasked
)

// OfWidth returns a plan that runs so many work-items in lanes wherever it can. It leaves the walk open.
func OfWidth(width int) *Plan {
	p := &Plan{Strategy: Strategy{Lanes: width > 1, MaxWidth: width, Tiles: true}}
	p.Regions = []Region{{Mode: Lanes, Width: width, Wide: true, Bounded: true, Streams: true, Ahead: true}}
	return p
}

// Planner makes a Plan, and keeps what it found on the way for those who carry it out.
type Planner struct {
	Plan Plan
	// Bundle is nil unless the walk is in bundles.
	Bundle *Bundle
	// AskedIfFew is set if the plan may depend on whether the launch has few work-items.
	AskedIfFew bool
	// Fissions are the loops that Plan.Fission means.
	Fissions []Fission
	// Bodies has an entry for each of Plan.Regions.
	Bodies []*Body
	// Reason says why work-items are not lanes, unless that was given.
	Reason string

	k     *kernel.Kernel
	given *Plan
	// scalarOnly is set if work-items must run one at a time.
	scalarOnly       bool
	hasPrivateMemory bool
	mayDefer         bool // whether or not the plan does
	mayBundle        bool // as far as is known
	// mayPreferIterations is set if a hot loop would gain by having its iterations as lanes.
	mayPreferIterations bool
	iterationLoops      int // in the regions so far
	// roomForLanes is the MaxWidth that suits the private variables.
	roomForLanes int
	// layoutsAreClose is set if explicit vectors cost about as much whole as split.
	layoutsAreClose bool
	traffic         traffic
}

// NewPlanner returns a planner that chooses for itself if given is nil. Otherwise it follows given as far as the kernel
// allows: a Walk of zero is left to it, and the last of the Regions stands for all further ones.
func NewPlanner(k *kernel.Kernel, given *Plan) *Planner { return &Planner{k: k, given: given} }

// powerOfTwo returns the greatest power of two from 1 to limit that is at most n.
func powerOfTwo(n, limit int) int { return 1 << (bits.Len(uint(max(min(n, limit), 1))) - 1) }
