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
