// Package race decides, from times alone, whether a challenger is faster than a champion, and when a race has been
// paid for. It knows nothing of kernels.
package race

import (
	"math"
	"math/bits"
	"sync"
	"time"
)

// A heat compares two contestants on real work, of which neither can be given the same piece twice. So each thread runs
// them in turn on neighbouring pieces, and each such pair of laps gives a ratio of speeds. A pair weighs as much as its
// shorter lap: cheap pieces then count for little, and a lap in which the thread lost its core counts for no more than
// any other. The heat ends when the weighted sum of the ratios' logarithms stands out from their spread.

const (
	// margin is the gain that a challenger must show, so that noise does not change the champion.
	margin = 0.03
	// maxRatio is how far apart the speeds of one pair are believed to be.
	maxRatio = 4
	// A win takes more standard deviations than a loss, since a wrong loss only leaves things as they were.
	sureWin, sureLoss = 3, 1.7
	// maxPairs ends a close heat.
	maxPairs = 64
)

// Side is one of two contestants.
type Side uint8

// The sides.
const (
	Champion Side = iota
	Challenger
)

// Lap is a piece of work that one side has done.
type Lap struct {
	Side Side
	Work float64
	Time time.Duration
}

// Pace returns the nanoseconds for a unit of work.
func (l Lap) Pace() float64 { return float64(max(l.Time, 1)) / l.Work }

// Result is how a heat has ended.
type Result struct {
	Winner Side
	// Speed is that of the challenger over that of the champion.
	Speed float64
	// Lost is the time that the challenger took beyond what the champion would have.
	Lost time.Duration
}

// Heat gathers laps from many threads.
type Heat struct {
	mu        sync.Mutex
	threads   []thread
	pairs     int
	allowance time.Duration
	// These sum over the pairs: their weights, weighted gains beyond the margin, and the squares of those.
	weight, gain, squares float64
	lost                  float64
	ended                 bool
}

type thread struct {
	laps int
	last Lap // if it still lacks a partner
}

// NewHeat returns a heat for so many threads, which ends early if it has lost more time than is allowed.
func NewHeat(threads int, allowance time.Duration) *Heat {
	return &Heat{threads: make([]thread, threads), allowance: allowance}
}

// Next returns the side that runs a thread's next lap. The Thue-Morse sequence, A B B A B A A B, has no period that
// could fall in step with the work.
func (h *Heat) Next(index int) Side {
	h.mu.Lock()
	defer h.mu.Unlock()
	t := &h.threads[index]
	t.laps++
	return Side(bits.OnesCount(uint(t.laps-1)) % 2)
}

// Add records a thread's lap. One call reports that the heat has ended.
func (h *Heat) Add(index int, lap Lap) (_ Result, ended bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	t := &h.threads[index]
	last := t.last
	if isPair := last.Work > 0 && last.Side != lap.Side; !isPair || h.ended {
		t.last = lap
		return Result{}, false
	}
	t.last = Lap{}
	if lap.Side == Champion {
		h.addPair(lap, last)
	} else {
		h.addPair(last, lap)
	}
	return h.judge()
}

func (h *Heat) addPair(champion, challenger Lap) {
	ratio := champion.Pace() / challenger.Pace()
	weight := float64(max(min(champion.Time, challenger.Time), 1))
	gain := weight * (math.Log(min(max(ratio, 1.0/maxRatio), maxRatio)) - margin)
	h.pairs++
	h.weight, h.gain, h.squares = h.weight+weight, h.gain+gain, h.squares+gain*gain
	h.lost += float64(challenger.Time) * (1 - ratio)
}

func (h *Heat) judge() (result Result, ended bool) {
	deviations := h.gain / math.Sqrt(h.squares)
	isLast := h.pairs == maxPairs || h.lost > float64(h.allowance)
	wins := deviations > sureWin || isLast && deviations > sureWin/2.0
	if h.ended = wins || isLast || deviations < -sureLoss; !h.ended {
		return Result{}, false
	}
	result = Result{Speed: math.Exp(h.gain/h.weight + margin), Lost: time.Duration(max(h.lost, 0))}
	if wins {
		result.Winner = Challenger
	}
	return result, true
}
