package exec

import (
	"math"
	"time"

	"github.com/weftcl/weft/exec/internal/race"
	"github.com/weftcl/weft/internal/clock"
)

const (
	// lapTime is long enough for the core to settle into a plan's code, and short enough to lose little on a bad one.
	lapTime = 150 * time.Microsecond
	// stintTime is how long the champion runs alone before its thread looks for a heat, even within one chunk.
	stintTime = 2 * time.Millisecond
	// firstPieces is how many pieces a chunk makes while nothing is known of its cost.
	firstPieces = 16
)

// runContested runs a chunk piece by piece, each in the plan that the contest now calls for.
func (r *run) runContested(w *workspace, first, end uint64) error {
	c, status := r.variant.contest, &r.statuses[w.seat]
	for first < end && !r.stopped.Load() {
		v, h, lap := c.champion.Load(), c.heat.Load(), race.Lap{}
		groups := r.pieceOf(end-first, stintTime, v.granule)
		if h != nil {
			lap.Side = h.Next(w.seat)
			v, groups = h.sides[lap.Side], r.pieceOf(end-first, lapTime, h.granule())
		}
		start := clock.Now()
		if err := r.call(v, w, first, first+groups); err != nil {
			return err
		}
		lap.Time, lap.Work = clock.Now()-start, float64(groups*volume(r.header.LocalSize))
		first += groups
		if h != nil {
			c.addLap(h, w.seat, lap)
		}
		if lap.Side == race.Champion {
			r.account(status, lap)
		}
	}
	return nil
}

func (h *heat) granule() uint64 { return max(h.sides[0].granule, h.sides[1].granule) }

// pieceOf returns how many of the groups that are left take about so long, in whole granules.
func (r *run) pieceOf(left uint64, length time.Duration, granule uint64) uint64 {
	groups := float64(left / firstPieces)
	if pace := math.Float64frombits(r.variant.contest.pace.Load()); pace > 0 {
		groups = float64(length) / (pace * float64(volume(r.header.LocalSize)))
	}
	if 2*max(groups, float64(granule)) > float64(left) {
		return left
	}
	return max(uint64(groups)/granule, 1) * granule
}

func (c *contest) addLap(h *heat, seat int, lap race.Lap) {
	if result, ended := h.Add(seat, lap); ended {
		c.judge(h, result)
	}
}

// account gathers the champion's laps, so that threads seldom write to the contest.
func (r *run) account(s *threadStatus, lap race.Lap) {
	s.unaccounted.Time, s.unaccounted.Work = s.unaccounted.Time+lap.Time, s.unaccounted.Work+lap.Work
	if s.unaccounted.Time >= stintTime/2 || r.variant.contest.pace.Load() == 0 {
		r.settle(s)
	}
}

// settle hands the contest what has been gathered.
func (r *run) settle(s *threadStatus) {
	c, laps := r.variant.contest, s.unaccounted
	if laps.Work == 0 {
		return
	}
	s.unaccounted = race.Lap{}
	c.pace.Store(math.Float64bits(laps.Pace()))
	c.earn(laps.Time, time.Duration(laps.Pace()*float64(min(r.granule(), r.groups)*volume(r.header.LocalSize))))
}

// granule returns how many neighbouring groups run best in one call, in any plan that is now in use.
func (r *run) granule() uint64 {
	c := r.variant.contest
	if c == nil {
		return r.variant.granule
	}
	if h := c.heat.Load(); h != nil {
		return h.granule()
	}
	return c.champion.Load().granule
}
