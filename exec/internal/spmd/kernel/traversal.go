package kernel

// Walk is the order in which work-items fill the lanes.
type Walk uint8

// The walks.
const (
	WalkRows    Walk = iota + 1 // along the rows of one group
	WalkAcross                  // along dimension 0 through neighbouring groups
	WalkFlat                    // through all of one group, whose rows are short or split sub-groups
	WalkBundles                 // through a bundle of small groups, with a lane for each
)

// Traversal says how the group function visits work-items.
type Traversal struct {
	Launch
	Walk Walk
	// Transposed is set if rows run along dimension 1.
	Transposed bool
	// Member is the size of the real groups in a bundle. LocalSize is then that of the whole bundle.
	Member [3]int
}

// EnqueuedSize returns the local size of the launch, or zeros if that is unknown.
func (t Traversal) EnqueuedSize() [3]int {
	if t.Walk == WalkBundles {
		return t.Member
	}
	return t.LocalSize
}

// Axis returns the dimension of a level of the walk, from level 0, along which lanes run, to the outermost.
func (t Traversal) Axis(level int) int {
	if t.Transposed && level < 2 {
		return 1 - level
	}
	return level
}

// KnowsLocalSize reports whether all groups have the size that the launch gives.
func (t Traversal) KnowsLocalSize() bool { return t.LocalSize[0] > 0 }

// GroupSize returns the work-items of a group, or 0 if that is unknown.
func (t Traversal) GroupSize() int { return t.LocalSize[0] * t.NumRows() }

// NumRows returns the product of the local sizes beyond dimension 0, or 0 if that is unknown.
func (t Traversal) NumRows() int { return t.LocalSize[1] * t.LocalSize[2] }

// RowLength returns the work-items of one group along the walk, or 0 if that is unknown.
func (t Traversal) RowLength() int {
	if t.Walk == WalkFlat {
		return t.GroupSize()
	}
	return t.LocalSize[t.Axis(0)]
}

// WithinGroups returns the traversal that is like t, but takes one group at a time.
func (t Traversal) WithinGroups() Traversal {
	if t.Walk == WalkAcross {
		t.Walk = WalkRows
	}
	return t
}
