package race

import (
	"math"
	"sync/atomic"
	"time"
)

const (
	// shortRun is the time below which a kernel pays nothing.
	shortRun = 30 * time.Millisecond
	// repayment is how many times longer a kernel has run than its races have cost.
	repayment = 10
	// lostLaps is what a heat with a slow challenger costs.
	lostLaps = 3

	never = math.MaxInt64
)

// Budget lets a kernel spend a share of the time that it has run. All times are summed over the threads.
// Earn is safe for concurrent use. The other methods belong to whoever it last answered with true, or to the creator.
type Budget struct {
	earned, due atomic.Int64
	spent       time.Duration
}

// Earn adds time that the kernel has run. Once after each Save or Rest, it reports that enough has been saved, and
// also enough to lose a few laps, which cannot be shorter than shortestLap.
func (b *Budget) Earn(run, shortestLap time.Duration) (isDue bool) {
	due := b.due.Load()
	saved := b.earned.Add(int64(run)) - int64(repayment*lostLaps*shortestLap)
	return saved >= due && b.due.CompareAndSwap(due, never)
}

// Allowance returns the most that one heat may lose.
func (b *Budget) Allowance() time.Duration { return time.Duration(b.earned.Load()) / repayment }

// Spend notes a cost.
func (b *Budget) Spend(cost time.Duration) { b.spent += cost }

// Save begins to save up for a cost.
func (b *Budget) Save(cost time.Duration) {
	b.due.Store(int64(max(shortRun, repayment*(b.spent+cost))))
}

// Rest waits until the kernel has run so many times longer than it has now.
func (b *Budget) Rest(factor int64) { b.due.Store(factor * b.earned.Load()) }
