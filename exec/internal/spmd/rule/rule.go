// Package rule names the vectorizer's heuristics, so that each can be switched off. A kernel is right without any.
package rule

import "github.com/weftcl/weft/internal/pass"

// Rule is one heuristic.
type Rule uint8

// The rules of planning.
const (
	WalkAcross      Rule = iota // lanes run through neighbouring groups
	WalkFlat                    // lanes run through a whole group whose rows are short
	Bundles                     // small groups that have barriers or local memory share the lanes
	Transpose                   // lanes run along dimension 1, if memory is contiguous that way
	WholeVectors                // work-items stay out of lanes where that is cheaper
	WholeLanes                  // lanes hold explicit vectors whole, where that is cheaper than splitting them
	SpillCost                   // spills in loops count against lanes
	LongLoops                   // a long loop keeps within the cache of decoded instructions, and may spill to hide latency
	IterationLanes              // the iterations of a loop become the lanes
	GuessCarried                // those lanes guess that a maximum stays, and that a sum keeps its exponent
	UnitStrides                 // and that a stride which is an argument is 1
	FewItems                    // work-items that are too few to fill the lanes run one at a time
	Strips                      // the group runs a loop down the columns of a matrix in strips
	Fission                     // a loop with more sums than registers runs once for each part of them
	PrivateRoom                 // private variables bound the width, to stay in the cache
	Interleave                  // work-items that are not lanes run side by side
	OwnTables                   // even in general registers, if lanes would only gather from tables of their own
	RunOnce                     // a region that is the same for all work-items runs once
	Bound                       // a region visits only the work-items that its first test lets in
	LeaderOnly                  // a region that only the first work-item enters takes no lanes
	Guess                       // the wide body guesses shapes
	EqualTrips                  // and that work-items make the same number of trips through a loop
	DealtLoops                  // and that lanes leave together a loop that deals out a range
	GroupBorder                 // it guesses nothing at the borders of a small group
	KeepGuesses                 // the width stops where a guess would be lost
	LargeRegion                 // a large region has only the general body
	FitRows                     // the width suits the length of a row
	NarrowIrregular             // gathers and scatters keep the width down
	OneSubGroup                 // the lanes are one sub-group, if more would steer worse
	Rows                        // the wide body takes several rows, if they share loads
	RowRecords                  // lanes that walk along rows of their own load for several iterations at once
	Columns                     // a group whose rows share cache lines is visited column by column
	ShortSpans                  // few groups are walked at a time, if their rows share data
	DeferSums                   // a thread collects the atomic sums that the kernel never looks at
	PrefetchStreams
	PrefetchLoops
	PrefetchTiles
	PrefetchRows
	Bypass // a large launch writes past the caches

	// The rules of the passes that carry a plan out.
	InterleavePrivate // the lanes' copies of a private array alternate element by element
	SplitInductions   // an index that crosses a barrier becomes a start and a shared distance
	Recompute         // a short formula is computed again behind a barrier
	CoalesceSlots     // a phi and its input share a slot, if they cross different barriers
	SharedTails       // a region ends where the group is together again
	LoopTests         // the test of a loop around a barrier is a region of its own
	LikelyDense       // an access tests whether its lanes are consecutive
	Permutes          // an access whose lanes are rotated or permuted tests whether they fit a few registers
	Counters          // a gather, a sum and a scatter to the same places are one update for each lane
	FieldsApart       // an array of records in local memory becomes an array for each field
	Compaction        // a masked scatter tests whether its active lanes follow each other
	Records           // neighbouring loads are one load for each lane
	UniformAddends    // what the lanes of an index have in common goes into the base
	CombineAtomics    // lanes that update one address share one atomic
	OwnSlots          // an access to interleaved private memory takes all lanes, even those that are off
	SelectRows        // a varying index into a small private array selects among its elements
	SpareBytes        // in a private gather or scatter, the lanes that are off go to spare bytes
	PackWords         // a private variable of mixed or narrow elements is accessed in whole words
	WholeRecords      // private records with a varying index are not interleaved
	Privatize         // the local variables of a group of one become private
	ShareAccesses     // the cases of a varying branch share their accesses to private arrays
	RunUntested       // a cheap block runs even if it has no lane
	FullMaskTest      // a masked store first tests whether every lane is on

	numRules
)

var names = [numRules]string{
	LongLoops:  "long-loops",
	WalkAcross: "walk-across", WalkFlat: "walk-flat", Transpose: "lanes-down", WholeVectors: "whole-vectors",
	WholeLanes: "whole-lanes",
	SpillCost:  "spill-cost", IterationLanes: "iteration-lanes", Strips: "strips", PrivateRoom: "private-room",
	PrefetchRows: "prefetch-rows", UnitStrides: "unit-strides",
	GuessCarried: "guess-carried", Compaction: "compaction", FewItems: "few-items",
	Interleave: "interleave", RunOnce: "run-once", Bound: "bound", LeaderOnly: "leader-only", Guess: "guess",
	EqualTrips: "equal-trips", GroupBorder: "group-border", KeepGuesses: "keep-guesses", LargeRegion: "large-region", FitRows: "fit-rows",
	NarrowIrregular: "narrow-irregular", OneSubGroup: "one-sub-group",
	Columns: "columns", ShortSpans: "short-spans", PrefetchStreams: "prefetch-streams", PrefetchLoops: "prefetch-loops",
	Fission: "fission", Rows: "rows", RowRecords: "row-records", CoalesceSlots: "coalesce-slots", Bypass: "bypass",
	PrefetchTiles: "prefetch-tiles", InterleavePrivate: "interleave-private", SplitInductions: "split-inductions",
	Recompute: "recompute", SharedTails: "shared-tails", LoopTests: "loop-tests", LikelyDense: "likely-dense",
	Records: "records", UniformAddends: "uniform-addends", CombineAtomics: "combine-atomics", OwnSlots: "own-slots",
	Permutes: "permutes", FieldsApart: "fields-apart", DeferSums: "defer-sums", Counters: "counters",
	DealtLoops:   "dealt-loops",
	FullMaskTest: "full-mask-test",
	Bundles:      "bundles",

	SelectRows: "select-rows", SpareBytes: "spare-bytes", PackWords: "pack-words", WholeRecords: "whole-records",
	RunUntested: "run-untested", OwnTables: "own-tables", Privatize: "privatize-locals", ShareAccesses: "share-accesses",
}

// Infos describes the rules as optional passes, which is how instruments know them.
func Infos() (infos []pass.Info) {
	for _, name := range names {
		infos = append(infos, pass.Info{Name: name, Optional: true, Rule: true})
	}
	return infos
}

// Set says which rules apply. The zero value has them all.
type Set struct{ skipped [numRules]bool }

// Allowed returns the rules that the instruments allow for a kernel.
func Allowed(instruments *pass.Instruments, kernel string) (s Set) {
	for r, name := range names {
		s.skipped[r] = !instruments.Allows(name, kernel)
	}
	return s
}

// Has reports whether a rule applies.
func (s *Set) Has(r Rule) bool { return !s.skipped[r] }
