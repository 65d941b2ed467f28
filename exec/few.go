package exec

// fewPerThread is the most work-items for each thread that count as few, and fewPerGroup the largest group that does.
// A larger one fills the lanes by itself, so a trial launch of one such group still warms up the real launch.
const fewPerThread, fewPerGroup = 7, 7

// hasFewItems reports whether a launch would leave most lanes empty, as one does that has a work-item for each core.
func (r *run) hasFewItems() bool {
	h := &r.header
	areSmall := r.chosenSize || volume(h.LocalSize) <= fewPerGroup
	return areSmall && volume(h.GlobalSize) <= fewPerThread*uint64(r.plannedThreads())
}
