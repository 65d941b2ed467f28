// Package opt holds the facts that a launch can give an optimizer.
package opt

// Launch is what is known at launch.
type Launch struct {
	LocalSize                                      [3]int
	ZeroOffset, SmallRange, SmallObjects, Disjoint bool
	Known                                          []KnownArg
}

// KnownArg is a sampler's value or an image's format.
type KnownArg struct {
	Index int
	Bits  uint32
}
