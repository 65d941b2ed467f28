package exec

import (
	"encoding/binary"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec/internal/race"
	"github.com/weftcl/weft/internal/ir"
)

// countSteps adds to each word of a the length of its index's Collatz sequence, which it keeps across a barrier.
const countSteps = `kernel @k(%a ptr.global) {
entry:
  %id = globalid i32 [0]
  %start = add i32 %id, 1
  jump -> head
head:
  %x = phi i32 entry: %start, body: %next
  %n = phi i32 entry: 0, body: %m
  %more = ne bool %x, i32:1
  branch %more -> body, done
body:
  %low = and i32 %x, 1
  %odd = ne bool %low, i32:0
  %triple = mul i32 %x, 3
  %up = add i32 %triple, 1
  %down = lshr i32 %x, 1
  %next = select i32 %odd, %up, %down
  %m = add i32 %n, 1
  jump -> head
done:
  barrier [1]
  %at = ptradd ptr.global %a, %id [4]
  %old = load i32 %at
  %sum = add i32 %old, %n
  store %at, %sum
  return
}`

type lockedText struct {
	sync.Mutex
	strings.Builder
}

func (l *lockedText) Write(text []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.Builder.Write(text)
}

// counter launches countSteps, and checks that each work-item ran once for each launch.
type counter struct {
	*Kernel
	t        *testing.T
	words    []byte
	launches uint32
}

func newCounter(t *testing.T, c Config) *counter {
	executor := New(c)
	if executor.Engine() != JIT {
		t.Skip(executor.EngineReason())
	}
	module, err := ir.Parse(countSteps)
	require.NoError(t, err)
	program := executor.Load(module)
	t.Cleanup(executor.Close)
	t.Cleanup(program.Close)
	return &counter{Kernel: program.Kernel("k"), t: t, words: make([]byte, 4*4096)}
}

func (c *counter) launch() *contest {
	c.launches++
	l := &Launch{Dims: 1, Global: [3]uint64{4096}, Local: [3]uint64{32}, Args: []Arg{BufferArg(Borrow(c.words))}}
	require.NoError(c.t, c.Run(c.t.Context(), l))
	return c.loadVariants()[0].contest
}

func (c *counter) check() {
	for i := range uint32(len(c.words) / 4) {
		var steps uint32
		for x := i + 1; x != 1; steps++ {
			x = [...]uint32{x / 2, 3*x + 1}[x%2]
		}
		require.Equal(c.t, c.launches*steps, binary.LittleEndian.Uint32(c.words[4*i:]), "work-item %d", i)
	}
}

// hurry credits a contest with more and more time, until a heat has begun or the contest is over.
func hurry(c *contest) {
	for run := lapTime; c.heat.Load() == nil && !c.isOver.Load(); run *= 2 {
		c.earn(run, 0)
		c.kernel.executor.background.Wait()
	}
}

func TestARaceRunsEachGroupOnceAndEnds(t *testing.T) {
	for _, threads := range []int{1, 3} {
		var remarks lockedText
		k := newCounter(t, Config{Threads: threads, Remarks: &remarks})
		c := k.launch()
		for !c.isOver.Load() {
			hurry(c)
			k.launch()
		}
		k.executor.background.Wait()
		k.launch()
		k.check()
		assert.Empty(t, c.losers)
		assert.Regexp(t, `the plan '// k; kernel [^']*' starts(?s).*the plan '// k; kernel [^']*' (wins|loses), at \d\.\d\d times`, remarks.String())
	}
}

func TestEveryRivalCanTakeOver(t *testing.T) {
	k := newCounter(t, Config{})
	c := k.launch()
	plans := map[string]bool{}
	for hurry(c); !c.isOver.Load(); hurry(c) {
		h := c.heat.Load()
		c.judge(h, race.Result{Winner: race.Challenger})
		assert.Same(t, h.sides[race.Challenger], c.champion.Load())
		plans[c.champion.Load().plan] = true
		c.isOver.Store(true) // so that this launch starts no heat of its own
		k.launch()
		c.isOver.Store(c.round == rounds && (len(c.waiting) == 0 || c.heats == maxHeats))
	}
	k.check()
	assert.Greater(t, len(plans), 2)
}

func TestAProgramMayBeClosedInTheMiddleOfARace(t *testing.T) {
	k := newCounter(t, Config{})
	c := k.launch()
	hurry(c)
	rival := c.heat.Load().sides[race.Challenger]
	k.dropVariants()
	assert.Zero(t, c.first.users.Load())
	assert.Zero(t, *rival.code, "its code is freed")
}

func TestPlansFromTheEnvironment(t *testing.T) {
	const scalar = "kernel rows width=1\nregion scalar width=1\nregion scalar width=1\n"
	for text, want := range map[string]struct{ isPinned, races bool }{
		"":                         {races: true},
		"race":                     {races: true},
		"first":                    {},
		"kernel; region scalar":    {isPinned: true},
		pinOf("k", scalar):         {isPinned: true},
		"// other; kernel width=1": {races: true},
		"// k\r\nkernel\r\n\r\n// other\r\nkernel lanes width=8\r\n": {isPinned: true},
	} {
		t.Setenv("WEFT_PLAN", text)
		config, err := ConfigFromEnv()
		require.NoError(t, err, text)
		config.Engine, config.Instruments, config.Compare = JIT, nil, false
		k := newCounter(t, config)
		assert.Equal(t, want.races, k.launch() != nil, text)
		assert.Equal(t, want.isPinned, k.loadVariants()[0].plan == scalar, text)
		k.check()
	}
	for text, want := range map[string]string{
		"fastest":                   `for every kernel, line 1 of the plan: it must start with "kernel"`,
		"// k":                      `for k, line 1 of the plan: it must start with "kernel"`,
		"// k; kernel; region fast": `for k, line 2 of the plan: "fast" means nothing for a region`,
	} {
		_, err := ParsePlans(text)
		assert.EqualError(t, err, "WEFT_PLAN must be race, first or the text of a plan; "+want)
	}
}
