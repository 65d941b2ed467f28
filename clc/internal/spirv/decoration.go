package spirv

import (
	"math/bits"
	"slices"

	"github.com/weftcl/weft/clc/internal/check"
)

type decorationKind uint32

// The decorations that bear on the translation. The rest are promises that Weft does not need.
const (
	decorationSpecID         decorationKind = 1
	decorationPacked         decorationKind = 10
	decorationBuiltIn        decorationKind = 11
	decorationRestrict       decorationKind = 19
	decorationVolatile       decorationKind = 21
	decorationSaturated      decorationKind = 28
	decorationParameter      decorationKind = 38
	decorationRounding       decorationKind = 39
	decorationFastMath       decorationKind = 40
	decorationLinkage        decorationKind = 41
	decorationAlignment      decorationKind = 44
	decorationAlignmentID    decorationKind = 46
	decorationNoSignedWrap   decorationKind = 4469
	decorationNoUnsignedWrap decorationKind = 4470

	// An attribute of a parameter counts as a kind of its own, so that an entity has one decoration of each.
	parameterAttributes decorationKind = 1 << 16
	attributeByValue                   = parameterAttributes + 2
	attributeNoAlias                   = parameterAttributes + 4
	attributeNoWrite                   = parameterAttributes + 6
)

type decoration struct {
	kind decorationKind
	at   int // its instruction
}

type decorationGroup struct{}

func (r *reader) decorate() {
	target, kind := r.entity(), decorationKind(r.word())
	if kind == decorationParameter {
		kind = parameterAttributes + decorationKind(r.word())
	}
	switch kind {
	case decorationPacked, decorationBuiltIn, decorationRestrict, decorationVolatile, decorationSaturated,
		decorationRounding, decorationFastMath, decorationLinkage, decorationAlignment, decorationAlignmentID,
		decorationNoSignedWrap, decorationNoUnsignedWrap, attributeByValue, attributeNoAlias, attributeNoWrite:
		target.add(decoration{kind, r.at})
	}
}

func (r *reader) decorateGroup() {
	group := r.entity()
	if _, ok := group.meaning.(decorationGroup); !ok {
		r.failMeaning(group, "a decoration group")
	}
	for r.more() {
		target := r.entity()
		for _, d := range group.decorations {
			target.add(d)
		}
	}
}

func (e *entity) add(d decoration) {
	if !e.has(d.kind) {
		e.decorations = append(e.decorations, d)
	}
}

func (e *entity) find(kind decorationKind) int {
	return slices.IndexFunc(e.decorations, func(d decoration) bool { return d.kind == kind })
}

func (e *entity) has(kind decorationKind) bool { return e.find(kind) >= 0 }

// withDecoration lets use read the operands of a decoration, if e has it.
func (r *reader) withDecoration(e *entity, kind decorationKind, use func()) {
	if i := e.find(kind); i >= 0 {
		at, rest := r.at, r.rest
		r.seek(e.decorations[i].at)
		r.rest = r.rest[2:]
		use()
		r.at, r.rest = at, rest
	}
}

// alignment returns that of the variable e, which holds a t.
func (r *reader) alignment(e *entity, t *dataType) int64 {
	align := t.align
	r.withDecoration(e, decorationAlignment, func() { align = max(align, r.validAlignment(uint64(r.word()))) })
	r.withDecoration(e, decorationAlignmentID, func() { align = max(align, r.validAlignment(r.integer())) })
	return align
}

// validAlignment takes 0 for no promise.
func (r *reader) validAlignment(align uint64) int64 {
	if bits.OnesCount64(align) > 1 || align > check.MaxObjectSize {
		r.failf("%d is not an alignment", align)
	}
	return max(int64(align), 1)
}

// linkage says how a function or variable is matched with those of other modules.
type linkage uint8

const (
	internal linkage = iota
	exported
	imported
	linkOnce
)

// linkage also returns the name by which to link e, or else the one by which to report it.
func (r *reader) linkage(e *entity) (name string, kind linkage) {
	name = e.displayName()
	r.withDecoration(e, decorationLinkage, func() {
		name, kind = r.string(), choose(r, "type of linkage", exported, imported, linkOnce)
	})
	return name, kind
}
