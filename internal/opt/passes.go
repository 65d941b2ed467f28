package opt

import (
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/pass"
)

// A pass takes a swept function with no unreachable blocks, leaves it so, and reports whether it changed it.
type passID uint8

const (
	passPromote passID = iota
	passSimplify
	passDeadCode
	passFlow
	passIfConvert
	passThread
	passSink
	passSwaps
	passCyclic
	passUnroll
	passCopies
	passSpaces
	passLoads
	passDeadStores
	passHoist
	passRotate
	passRegisters
	passCarry
	passNarrow
	passIndvars
	passByteSums
	passReassociate
	passDivide
	passRejoin
	passScalarize
	passBounds
	passIndexSums
	passStable
	numPasses
)

var passes = [numPasses]struct {
	name string
	run  func(*function) bool
	// again is set if a second run may find more, even though no other pass ran in between.
	again bool
	// required is set if later stages count on the result, so that the pass cannot be skipped.
	required bool
}{
	passPromote:     {name: "promote", run: promote, required: true},
	passSimplify:    {name: "simplify", run: simplify},
	passDeadCode:    {name: "deadcode", run: removeDeadCode, required: true},
	passFlow:        {name: "flow", run: simplifyFlow},
	passIfConvert:   {name: "ifconvert", run: convertBranches},
	passThread:      {name: "thread", run: threadJumps},
	passSink:        {name: "sink", run: sinkStores},
	passSwaps:       {name: "swaps", run: fuseSwaps},
	passCyclic:      {name: "cyclic", run: shareCyclicCounts},
	passUnroll:      {name: "unroll", run: unroll, again: true},
	passCopies:      {name: "copies", run: forwardCopies},
	passSpaces:      {name: "spaces", run: inferSpaces},
	passLoads:       {name: "loads", run: forwardLoads},
	passDeadStores:  {name: "deadstores", run: removeDeadStores},
	passHoist:       {name: "hoist", run: hoist},
	passRotate:      {name: "rotate", run: rotate},
	passRegisters:   {name: "registers", run: keepInRegisters, again: true},
	passCarry:       {name: "carry", run: carryStores},
	passNarrow:      {name: "narrow", run: narrowLoads},
	passIndvars:     {name: "indvars", run: canonicalizeIndvars},
	passByteSums:    {name: "bytesums", run: unrollByteSums},
	passReassociate: {name: "reassociate", run: reassociate},
	passDivide:      {name: "divide", run: expandDivisions},
	passRejoin:      {name: "rejoin", run: rejoin},
	passScalarize:   {name: "scalarize", run: scalarize, required: true},
	passBounds:      {name: "bounds", run: markInBounds},
	passIndexSums:   {name: "indexsums", run: markIndexSums},
	passStable:      {name: "stable", run: markStableLoads},
}

// inlining names the step that makes each function, before the passes of the table.
const inlining = "inline"

// Passes lists the passes by the names that instruments know them by.
func Passes() []pass.Info {
	infos := []pass.Info{{Name: inlining}}
	for _, p := range passes {
		infos = append(infos, pass.Info{Name: p.name, Optional: !p.required})
	}
	return infos
}

// A stage is a run of passes, repeated while it changes the function but at most rounds times.
type stage struct {
	rounds int
	passes []passID
}

var (
	kernelPasses = []stage{
		{12, []passID{passPromote, passCopies, passSpaces, passBounds, passSimplify, passDeadCode, passIfConvert, passThread,
			passSwaps, passCyclic, passUnroll}},
		{1, []passID{passPromote, passLoads, passSpaces, passBounds, passSimplify, passDeadCode, passNarrow, passDivide}},
		{3, []passID{passHoist, passReassociate, passDeadCode, passHoist, passRegisters, passRotate, passPromote}},
		{1, []passID{passLoads, passDeadStores, passSink}},
		{3, []passID{passBounds, passSimplify, passDeadCode, passIfConvert}},
		{1, []passID{passCarry, passIndvars, passRejoin, passDeadCode, passByteSums}},
		{3, []passID{passSimplify, passDeadCode, passBounds, passIfConvert}},
		{1, []passID{passDeadCode, passIndexSums, passStable}},
	}
	promotePasses   = []stage{{1, []passID{passPromote, passDeadCode}}}
	scalarizePasses = []stage{{1, []passID{passScalarize, passSimplify, passDeadCode, passHoist, passFlow}}}
	cleanupPasses   = []stage{{1, []passID{passSimplify, passDeadCode, passFlow, passHoist, passSimplify, passDeadCode, passFlow}}}
)

// form says what the vectors of a function stand for.
type form uint8

const (
	explicitVectors form = iota // the source's own
	scalarsOnly                 // only what Scalarize leaves, which must not be joined up again
	vectorized                  // work-items
)

// function is a function being optimized, with the analyses that are still valid.
type function struct {
	*analysis.Func
	program *program
	form    form
	folder  folder
	// scratch is storage that one pass leaves to the next, since allocation is most of their cost.
	scratch struct {
		variables variables
		live      []bool
	}

	changes  int            // counts the passes that changed something
	upToDate [numPasses]int // changes when each pass last ran
	unrolled int            // values added by unrolling
}

func newFunction(f *ir.Func, p *program, form form) *function {
	fn := &function{Func: p.analyses.Of(f), program: p, form: form, changes: 1}
	fn.folder = folder{function: fn, Builder: ir.Builder{Func: f, Place: fn.folder.place}}
	fn.folder.ranges.Geometry = &p.analyses.Geometry
	return fn
}

// edgesChanged drops the unreachable blocks and the analyses of the graph.
func (f *function) edgesChanged() {
	f.SortBlocks()
	f.EdgesChanged()
}

func (f *function) run(stages []stage) {
	for _, stage := range stages {
		for round, before := 0, 0; round < stage.rounds && before != f.changes; round++ {
			before = f.changes
			for _, p := range stage.passes {
				f.runPass(p)
			}
		}
	}
}

// runPass skips a pass that has already seen the function as it is.
func (f *function) runPass(p passID) {
	if f.upToDate[p] == f.changes {
		return
	}
	f.upToDate[p] = f.changes
	if !passes[p].required && !f.program.instruments.Allows(passes[p].name, f.Name) {
		return
	}
	if passes[p].run(f) {
		f.ValuesChanged()
		f.changes++
		if !passes[p].again {
			f.upToDate[p] = f.changes
		}
	}
	f.program.instruments.After(passes[p].name, f.Func.Func)
}

// walkDominators visits b and the blocks that it dominates, each after its dominators and, but for back edges
// and irreducible cycles, after its predecessors.
func walkDominators(dom *ir.DomTree, b *ir.Block, visit func(*ir.Block)) {
	visit(b)
	for _, child := range dom.Children(b) {
		walkDominators(dom, child, visit)
	}
}

// countUses returns the number of uses of each value.
func (f *function) countUses() []int32 {
	uses := make([]int32, f.NumValues())
	for v := range f.Values {
		for _, arg := range v.Args {
			uses[arg.ID]++
		}
	}
	return uses
}
