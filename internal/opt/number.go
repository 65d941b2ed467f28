package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// valueTable finds a value by its operation and arguments. It is an open-addressed hash table, since a map
// would need a key built for every value, and a key cannot hold any number of arguments.
type valueTable struct {
	slots []*ir.Value // a power of two of them
	used  int
}

func (t *valueTable) reset() {
	clear(t.slots)
	t.used = 0
}

// slot returns the place of v's equal, or the empty place where the caller is to put v.
func (t *valueTable) slot(v *ir.Value) **ir.Value {
	if 2*t.used >= len(t.slots) {
		t.grow()
	}
	for i := hashValue(v); ; i++ {
		slot := &t.slots[i&uint64(len(t.slots)-1)]
		if *slot == nil {
			t.used++
			return slot
		}
		if equalValues(*slot, v) {
			return slot
		}
	}
}

func (t *valueTable) grow() {
	old := t.slots
	t.slots, t.used = make([]*ir.Value, max(4*len(old), 128)), 0
	for _, v := range old {
		if v != nil {
			*t.slot(v) = v
		}
	}
}

func hashValue(v *ir.Value) uint64 {
	const odd = 0x9e3779b97f4a7c15
	hash, args := (uint64(v.Op)<<56^uint64(v.Type.Kind)<<48^v.Aux)*odd, v.Args
	if v.Op.Is(ir.Commutative) {
		x, y := uint64(args[0].ID), uint64(args[1].ID)
		hash, args = (hash^min(x, y)<<24^max(x, y))*odd, args[2:]
	}
	for _, arg := range args {
		hash = (hash ^ hash>>32 ^ uint64(arg.ID)) * odd
	}
	return hash >> 32
}

// sameOperation tells values apart by their flags too: dropping a flag would undo what was concluded from it.
func sameOperation(a, b *ir.Value) bool {
	return a.Op == b.Op && a.Type == b.Type && a.Aux == b.Aux && a.Flags == b.Flags
}

func equalValues(a, b *ir.Value) bool {
	switch {
	case !sameOperation(a, b):
		return false
	case a.Op == ir.OpShuffle && !slices.Equal(a.Pattern(), b.Pattern()):
		return false
	case a.Op.Is(ir.Commutative) && a.Args[0] == b.Args[1] && a.Args[1] == b.Args[0]:
		return slices.Equal(a.Args[2:], b.Args[2:])
	}
	return slices.Equal(a.Args, b.Args)
}
