package exec

import "math"

// threadsPerCache is the most that share a last level of cache on processors that have several.
const threadsPerCache = 16

// cacheRoom returns how many bytes each work-item may touch before the launch pushes its own results out of the caches.
func (r *run) cacheRoom(args []Arg) uint64 {
	e, buffers := r.kernel.executor, uint64(0)
	if e.cacheBytes == nil {
		return math.MaxUint64
	}
	for i := range args {
		buffers += uint64(len(args[i].memory()))
	}
	room := e.cacheBytes() / 8 * 7 * uint64(max(r.plannedThreads()/threadsPerCache, 1)) // other data needs a share
	if buffers <= room {
		return math.MaxUint64
	}
	return room / max(volume(r.header.GlobalSize), 1)
}
