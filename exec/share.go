package exec

import (
	"math"
	"time"
)

const (
	// threadWork is the least work that repays waking a thread, and chunkWork claiming a chunk.
	threadWork = 15 * time.Microsecond
	chunkWork  = 3 * time.Microsecond
	// costDecay lets the estimate of a kernel's cost rise at once but fall slowly, since waking a thread
	// in vain costs microseconds, while not waking it can double the time.
	costDecay = 0.75
)

// share runs the work-groups on as many threads as their cost repays, going by the kernel's earlier launches.
func (r *run) share(limit int) {
	threads := uint64(r.kernel.executor.threads)
	if limit > 0 {
		threads = min(threads, uint64(limit))
	}
	threads = min(threads, r.groups)
	granule := r.granule()
	r.job.Grains = [...]uint64{r.header.NumGroups[0], granule}
	r.job.InOrder = r.kernel.survey().mayWait
	share := r.groups / threads
	// A chunk of fewer groups would leave lanes empty.
	chunk := max(min(granule, share), 1)
	if r.timed = threads > 1 && !r.job.InOrder; !r.timed {
		r.runGroups(0, r.groups, threads, chunk)
		return
	}
	items := float64(volume(r.header.LocalSize))
	expected := math.Float64frombits(r.variant.cost.Load()) * items // nanoseconds for each group
	first, perGroup := uint64(0), expected
	var busy time.Duration
	if expected > 0 {
		if r.worthwhile(expected, 0, threads) < threads {
			// The cost may depend on the arguments, so a sample has to confirm that the launch is small.
			first = max(share/2/chunk, 1) * chunk
			busy = r.runGroups(0, first, 1, 1)
			perGroup = max(expected, float64(busy)/float64(first))
			threads = r.worthwhile(perGroup, first, threads)
		}
		chunk = max(chunk, uint64(min(float64(chunkWork)/perGroup, float64(share/4))))
	}
	busy += r.runGroups(first, r.groups, threads, chunk)
	measured := float64(busy) / float64(r.groups)
	r.variant.cost.Store(math.Float64bits(max(measured, expected*costDecay) / items))
}

// worthwhile returns how many threads the groups from first on can keep busy.
func (r *run) worthwhile(perGroup float64, first, limit uint64) uint64 {
	left := r.groups - first
	return uint64(min(perGroup*float64(left)/float64(threadWork), float64(min(limit, left))))
}

// runGroups returns the time of all threads together, if the run is timed.
func (r *run) runGroups(first, end, threads, minChunk uint64) (busy time.Duration) {
	r.job.First, r.job.End, r.job.Threads, r.job.MinChunk = first, end, int(threads), minChunk
	r.kernel.executor.pool.Do(&r.job, &r.workspace)
	for i := range max(threads, 1) {
		busy += r.statuses[i].busy
		r.statuses[i].busy = 0
	}
	return busy
}
