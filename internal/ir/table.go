package ir

// Zeroed returns a table of n zeros, in the storage of old if that suffices.
func Zeroed[T any](old []T, n int) []T {
	if cap(old) < n {
		return make([]T, n, n+n/4)
	}
	clear(old[:n])
	return old[:n]
}

// Entry returns the entry for an ID in a table that grows with the function.
func Entry[T any](table *[]T, id int32) *T {
	if missing := int(id) + 1 - len(*table); missing > 0 {
		*table = append(*table, make([]T, max(missing, len(*table)/2, 32))...)
	}
	return &(*table)[id]
}

// SparseTable holds entries for some IDs. Clearing it takes no time, so one table can serve many small parts of a
// large function. The zero value is empty.
type SparseTable[T any] struct {
	slots []sparseSlot[T]
	age   uint64 // how often it was cleared
}

type sparseSlot[T any] struct {
	entry T
	until uint64 // the age at which the entry is gone
}

// Clear removes all entries.
func (t *SparseTable[T]) Clear() { t.age++ }

// Set adds or replaces an entry.
func (t *SparseTable[T]) Set(id int32, entry T) {
	*Entry(&t.slots, id) = sparseSlot[T]{entry, t.age + 1}
}

// Has reports whether there is an entry.
func (t *SparseTable[T]) Has(id int32) bool {
	return int(id) < len(t.slots) && t.slots[id].until > t.age
}

// Get returns an entry, or zero.
func (t *SparseTable[T]) Get(id int32) (entry T) {
	if t.Has(id) {
		return t.slots[id].entry
	}
	return entry
}
