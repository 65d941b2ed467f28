package exec

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weftcl/weft/exec/internal/race"
	"github.com/weftcl/weft/internal/clock"
	"github.com/weftcl/weft/internal/feature"
)

// Choosing by measuring. All plans of a kernel give the same bits and read the same launch block, so any of them may
// run any work-group. A contest takes the rivals of the champion's plan one at a time:
//
//	save     the champion runs alone, until the kernel's time repays a compilation
//	compile  a goroutine compiles the rival, while the launches go on
//	heat     threads give pieces of the range to both in turn, and time them; see laps.go
//	judge    a winner becomes the champion, and its own rivals are next
//
// One thread at a time moves the contest on: the budget or the heat tells which.

const (
	// maxHeats bounds the rivals of one round.
	maxHeats = 12
	// A program's first launches may be unlike the rest, so there is another round when it has run restFactor times longer.
	rounds, restFactor = 2, 32
	// maxRivalMemory is the stack and arena that a rival may take for each thread, where the first plan needs less.
	maxRivalMemory = 32 << 20
)

// contest finds the fastest plan for the launches of one variant.
type contest struct {
	kernel   *Kernel
	first    *variant // owns the contest, and so the rivals
	champion atomic.Pointer[variant]
	heat     atomic.Pointer[heat] // nil between heats
	isOver   atomic.Bool
	budget   race.Budget
	pace     atomic.Uint64 // the bits of the champion's nanoseconds for each work-item; 0 at first

	round, heats int
	waiting      []string // the plans that are yet to run in this round
	seen         []string

	mu         sync.Mutex
	losers     []*variant // launches may still be running them
	haveLosers atomic.Bool
}

type heat struct {
	*race.Heat
	sides [2]*variant
}

// newContest returns nil if the variant is to keep its plan.
func (k *Kernel) newContest(v *variant) *contest {
	e := k.executor
	isSteered := v.key.Plan != "" || v.key.Width != 0 || e.instruments != nil || e.comparisons != nil
	if v.code == nil || len(v.rivals) == 0 || isSteered || e.plans.NoRaces {
		return nil
	}
	c := &contest{kernel: k, first: v}
	c.champion.Store(v)
	c.beginRound()
	c.save()
	return c
}

func (c *contest) beginRound() {
	champion := c.champion.Load()
	c.round, c.heats, c.waiting, c.seen = c.round+1, 0, champion.rivals, []string{champion.plan}
	if champion != c.first {
		c.waiting = slices.Concat([]string{c.first.plan}, c.waiting)
	}
}

func (c *contest) save() { c.budget.Save(c.champion.Load().compileTime) }

// earn counts time that the kernel has run, and starts on the next rival if that repays it.
// The caller's launch holds the variant.
func (c *contest) earn(run, shortestLap time.Duration) {
	if c.budget.Earn(run, shortestLap) {
		c.first.users.Add(1)
		c.kernel.executor.inBackground(func() {
			defer c.first.release()
			c.challenge()
		})
	}
}

// challenge begins a heat with the next rival, if that turns out to be a new plan.
func (c *contest) challenge() {
	wish, start := c.waiting[0], clock.Now()
	c.seen = append(c.seen, wish)
	rival, err := c.compile(wish)
	c.budget.Spend(clock.Now() - start)
	switch {
	case err != nil: // the champion works, so the launches need not know
		c.remark("is not raced: "+err.Error(), wish)
		c.proceed()
	case rival.plan != wish && slices.Contains(c.seen, rival.plan):
		c.retire(rival)
		c.proceed()
	default:
		c.seen = append(c.seen, rival.plan)
		c.heat.Store(&heat{race.NewHeat(c.kernel.executor.threads, c.budget.Allowance()), [...]*variant{c.champion.Load(), rival}})
	}
}

func (c *contest) compile(plan string) (rival *variant, err error) {
	if plan == c.first.plan {
		return c.first, nil
	}
	defer c.kernel.catch(&err)
	rival = &variant{key: c.first.key}
	rival.key.Plan = plan
	if err := c.kernel.prepare(rival); err != nil {
		return nil, err
	}
	if needed := rival.threadMemory(); needed > max(c.first.threadMemory(), maxRivalMemory) {
		c.retire(rival)
		return nil, fmt.Errorf("it needs %d bytes for each thread", needed)
	}
	return rival, nil
}

// threadMemory returns the most that a thread needs for private memory, in any launch.
func (v *variant) threadMemory() int64 {
	size := v.key.LocalSize
	if size[0] == 0 {
		size = [3]int{feature.MaxWorkGroupSize, 1, 1}
	}
	return v.stackSize + v.arena.PrivateBytes(size)
}

// judge ends a heat.
func (c *contest) judge(h *heat, result race.Result) {
	rival := h.sides[race.Challenger]
	c.budget.Spend(result.Lost)
	c.champion.Store(h.sides[result.Winner])
	c.heat.Store(nil)
	c.retire(h.sides[1-result.Winner])
	verdict := "loses"
	if result.Winner == race.Challenger {
		verdict, c.waiting = "wins", rival.rivals
	}
	c.remark(fmt.Sprintf("%s, at %.2f times the speed%s", verdict, result.Speed, rival.costRemark()), rival.plan)
	c.proceed()
}

// proceed saves up for the next rival, or for the next round.
func (c *contest) proceed() {
	c.waiting = slices.DeleteFunc(slices.Clone(c.waiting), func(plan string) bool { return slices.Contains(c.seen, plan) })
	c.heats++
	switch {
	case len(c.waiting) > 0 && c.heats < maxHeats:
		c.save()
	case c.round < rounds:
		c.beginRound()
		c.budget.Rest(restFactor)
	default:
		c.isOver.Store(true)
	}
}

func (c *contest) remark(what, plan string) {
	c.kernel.remark(fmt.Sprintf("%v: the plan '%s' %s", c.kernel.source.Pos, pinOf(c.kernel.source.Name, plan), what))
}

// retire keeps a rival that no new piece of work can get, until sweep frees it.
func (c *contest) retire(v *variant) {
	if v != c.first {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.losers = append(c.losers, v)
		c.haveLosers.Store(true)
	}
}

// sweep frees the losers, unless the variant has another user than its kernel and the caller.
func (c *contest) sweep() {
	if !c.haveLosers.Load() {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.first.users.Load() == 2 && c.first.isListed.Load() {
		c.freeLosers()
	}
}

func (c *contest) freeLosers() {
	for _, v := range c.losers {
		v.code.Free()
	}
	c.losers = nil
	c.haveLosers.Store(false)
}

// free frees all rivals, once the variant has no user.
func (c *contest) free() {
	if h := c.heat.Load(); h != nil {
		c.retire(h.sides[race.Challenger])
	}
	c.retire(c.champion.Load())
	c.freeLosers()
}
