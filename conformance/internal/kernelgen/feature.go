package kernelgen

// features is a set of the things that a rule may need.
type features uint64

// The topics of a program.
const (
	floats features = 1 << iota
	vectors
	narrowTypes
	aggregates
	unions
	pointers
	genericPointers
	pointerComparisons
	wrapping
	countedLoops
	privateMemory
	packedIntegers
	longLoops
	calls
	switches
	gotos
	atomics
	barriers
	localMemory
	localShapes
	subGroups
	collectives
	races
	locks
	version3 // of OpenCL C, and otherwise 1.2
	earlyReturns
	allArrive // there are no early returns
	hasLargeHelper

	// What the launch allows.
	knownGroups // it gives a local size, so results may depend on the groups
	over4GB
	farIsReadOnly
	farIsWritten

	// What a function can reach.
	inKernel
	hasInput
	hasOutput
	hasLedger
	hasFar
	mayQuery // a function that calls get_global_id or its kin is always inlined
	hasLent
	lentIsPrivate
	lentIsLocal
	lentIsGlobal
	hasSeen
	hasSum

	// What holds where a statement stands.
	together // all work-items of a group that have not returned arrive alike
	mayBreak
	mayReturn
	mayNest
	outsideLoops
)

func (f features) has(needed features) bool { return f&needed == needed }

func (f features) hasAny(some features) bool { return f&some != 0 }

// when returns f if the condition holds, and no features otherwise.
func (f features) when(condition bool) features {
	if condition {
		return f
	}
	return 0
}

// topicOdds gives the percentage of programs that take each topic, before the topics' own needs are met.
var topicOdds = []struct {
	topic   features
	percent int
}{
	{floats, 25}, {vectors, 25}, {narrowTypes, 25}, {aggregates, 35}, {unions, 20}, {pointers, 35}, {genericPointers, 20},
	{pointerComparisons, 15}, {wrapping, 45}, {calls, 45}, {switches, 20}, {gotos, 20}, {atomics, 30}, {barriers, 25},
	{localMemory, 35}, {subGroups, 18}, {collectives, 8}, {races, 22}, {locks, 12}, {version3, 40}, {earlyReturns, 35},
	{countedLoops, 25}, {privateMemory, 20}, {packedIntegers, 15},
	{localShapes, 20}, {longLoops, 20},
}

func (g *generator) chooseTopics() {
	p := g.program
	f := p.features
	for _, odds := range topicOdds {
		f |= odds.topic.when(g.chance(odds.percent))
	}
	f |= localMemory.when(f.has(localShapes))
	if !f.has(knownGroups) {
		f &^= localMemory | subGroups | collectives
	}
	if f.hasAny(subGroups | collectives) {
		f &^= locks // work-items that step together must not wait for each other
	}
	f &^= earlyReturns.when(f.has(collectives))
	f |= allArrive.when(!f.has(earlyReturns))
	f |= barriers.when(f.hasAny(localMemory | collectives | races))
	f |= pointers.when(f.has(genericPointers))
	f |= version3.when(f.hasAny(genericPointers|collectives) || p.isRagged())
	p.features = f
}

// kernelAbilities returns what the kernel's own body can reach and do.
func (p *Program) kernelAbilities() features {
	f := p.features
	return inKernel | hasInput | hasOutput | mayQuery | mayNest | outsideLoops | hasLedger.when(f.hasAny(races|locks)) |
		hasFar.when(p.FarBytes > 0) | together.when(f.has(barriers)) | mayReturn.when(f.has(earlyReturns))
}
