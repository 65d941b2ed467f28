// Package exec runs the kernels of a compiled program on the CPU's cores.
//
// An Executor owns a pool of workers and one of two engines. The JIT compiles a kernel at its first launch,
// when the work-group size and the arguments are known, to vector code that runs whole work-groups.
// The interpreter runs the unoptimized program, checks every access, and works wherever Go does.
// Everything here is safe for concurrent use.
//
// Only [Fault] is for programs outside Weft, which meet it in the errors of package cl. The rest may change in any release.
package exec

import (
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"sync"

	"github.com/weftcl/weft/exec/internal/compare"
	"github.com/weftcl/weft/exec/internal/native"
	"github.com/weftcl/weft/exec/internal/pool"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/cores"
	"github.com/weftcl/weft/internal/debugging"
	"github.com/weftcl/weft/internal/lull"
	"github.com/weftcl/weft/internal/pass"
	"github.com/weftcl/weft/internal/process"
)

// Engine is a way to run kernels.
type Engine uint8

// The engines.
const (
	JIT Engine = iota
	Interpreter
)

// String returns the engine's name in WEFT_ENGINE.
func (e Engine) String() string {
	if e == JIT {
		return "jit"
	}
	return "interp"
}

// minConcurrentLaunches lets a few kernels wait for each other, however few the threads.
const minConcurrentLaunches = 4

// Config selects an engine and a number of threads.
type Config struct {
	Engine Engine
	// Threads is how many threads share a launch. Zero means GOMAXPROCS, which follows the process's
	// CPU affinity and its container's quota.
	Threads int
	// Baseline keeps the JIT to the oldest processor that it supports: on x86-64, AVX2 and nothing optional.
	Baseline bool
	// Featureless keeps it from the optional features of the processor's instruction set, such as VNNI.
	Featureless bool
	Plans       Plans
	// CacheBytes, unless nil, gives the size of the last level of cache. Larger launches write past it.
	CacheBytes func() uint64
	DiskCache  DiskCache
	// Perf names generated code for Linux perf.
	Perf bool
	// Remarks, unless nil, takes the remarks on each kernel that is compiled, and the results of races, a line in each Write.
	Remarks io.Writer
	// Compare runs every launch on both engines, and reports where they differ.
	Compare bool
	// Instruments, unless nil, watch and steer the passes of every compilation.
	Instruments *pass.Instruments
}

// ConfigFromEnv reads WEFT_ENGINE, WEFT_THREADS, WEFT_ISA, WEFT_PLAN, WEFT_CACHE, WEFT_PERF, WEFT_REMARKS and WEFT_DEBUG.
// Each may be unset or empty.
func ConfigFromEnv() (Config, error) {
	var c Config
	switch name := os.Getenv("WEFT_ENGINE"); name {
	case "", JIT.String():
	case Interpreter.String():
		c.Engine = Interpreter
	default:
		return Config{}, fmt.Errorf("WEFT_ENGINE is %q, but must be %v or %v", name, JIT, Interpreter)
	}
	if text := os.Getenv("WEFT_THREADS"); text != "" {
		var err error
		if c.Threads, err = strconv.Atoi(text); err != nil || c.Threads < 1 || c.Threads > cores.MaxThreads {
			return Config{}, fmt.Errorf("WEFT_THREADS is %q, but must be a number from 1 to %d", text, cores.MaxThreads)
		}
	}
	switch name := os.Getenv("WEFT_ISA"); name {
	case "", target.AVX512.String():
	case target.AVX2.String():
		c.Baseline = true
	default:
		return Config{}, fmt.Errorf("WEFT_ISA is %q, but must be %v or %v", name, target.AVX2, target.AVX512)
	}
	for _, name := range []string{"WEFT_PERF", "WEFT_REMARKS"} {
		if text := os.Getenv(name); text != "" && text != "0" && text != "1" {
			return Config{}, fmt.Errorf("%s is %q, but must be 0 or 1", name, text)
		}
	}
	c.Perf = os.Getenv("WEFT_PERF") == "1"
	if os.Getenv("WEFT_REMARKS") == "1" {
		c.Remarks = process.Stderr
	}
	debug, err := debugging.FromEnv()
	if err != nil {
		return Config{}, err
	}
	if err := debug.Instruments.Check(Passes()); err != nil {
		return Config{}, fmt.Errorf("WEFT_DEBUG: %w", err)
	}
	c.Compare, c.Instruments = debug.Compare, debug.Instruments
	if c.DiskCache, err = cacheFromEnv(); err != nil {
		return Config{}, err
	}
	c.Plans, err = ParsePlans(os.Getenv("WEFT_PLAN"))
	return c, err
}

// Executor runs launches.
type Executor struct {
	engine      Engine
	cacheBytes  func() uint64
	processor   *target.Target
	plans       Plans
	codeCache   *codeCache // nil if there is none
	perf        bool
	instruments *pass.Instruments
	reason      string
	threads     int
	pool        *pool.Pool[workspace]
	running     chan struct{} // has an element for each launch that is in generated code
	comparisons *compare.Log  // nil unless launches run on both engines
	launches    lull.Watch
	remarks     io.Writer
	background  sync.WaitGroup // compilations of rival plans

	mu     sync.Mutex
	idle   []*run // kept for their memory
	closed bool
}

// New returns an executor. Its workers start with the first launch that needs them.
func New(c Config) *Executor {
	e := &Executor{engine: Interpreter, reason: "selected", threads: c.Threads, processor: c.target(), perf: c.Perf, instruments: c.Instruments}
	if c.Engine == JIT {
		if e.reason = native.Unsupported(); e.reason == "" {
			e.engine = JIT
		}
	}
	if e.threads <= 0 {
		e.threads = cores.Count()
	}
	e.threads = min(e.threads, cores.MaxThreads)
	e.pool = pool.New(e.threads-1, (*workspace).free)
	e.running = make(chan struct{}, max(e.threads, minConcurrentLaunches))
	e.launches.Then, e.plans, e.remarks = e.trim, c.Plans, c.Remarks
	e.cacheBytes = c.CacheBytes
	e.codeCache = newCodeCache(c)
	if c.Compare {
		e.comparisons = &compare.Log{}
	}
	return e
}

// Engine returns the engine in use, which is the interpreter where the JIT cannot run.
func (e *Executor) Engine() Engine { return e.engine }

// EngineReason says why the interpreter is in use, and is empty for the JIT.
func (e *Executor) EngineReason() string { return e.reason }

// VectorBytes returns the size of the JIT's vector registers, or 0 for the interpreter.
func (e *Executor) VectorBytes() int {
	if e.engine == Interpreter {
		return 0
	}
	return e.target().VectorBytes
}

func (e *Executor) target() *target.Target { return e.processor }

// target returns the best instruction set that the CPU has and the configuration allows, with its features.
func (c Config) target() *target.Target {
	set := target.Baseline()
	if native.HasAVX512() && !c.Baseline {
		set = target.AVX512
	}
	if c.Baseline || c.Featureless {
		return set
	}
	return set.With(native.Features(set))
}

// Threads returns how many threads share a launch, the caller's among them.
func (e *Executor) Threads() int { return e.threads }

// Close stops the workers and frees their memory. Launches in progress run to their end.
func (e *Executor) Close() {
	e.pool.Close()
	e.mu.Lock()
	e.closed = true
	e.mu.Unlock()
	e.background.Wait()
	e.trim()
}

// inBackground runs work that no launch waits for. Close does.
func (e *Executor) inBackground(work func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		go work()
	} else {
		e.background.Go(work)
	}
}

// trim frees the stacks and arenas that were kept for the next launch.
func (e *Executor) trim() {
	e.pool.Trim()
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, r := range e.idle {
		r.free()
	}
	e.idle = nil
}

// admit waits until a launch may enter generated code, where it holds a thread, unless ctx ends first.
func (e *Executor) admit(ctx context.Context) bool {
	select {
	case e.running <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (e *Executor) dismiss() { <-e.running }

func (e *Executor) takeRun() *run {
	e.mu.Lock()
	defer e.mu.Unlock()
	n := len(e.idle)
	if n == 0 {
		return newRun(e.threads)
	}
	r := e.idle[n-1]
	e.idle = e.idle[:n-1]
	return r
}

func (e *Executor) returnRun(r *run) {
	const maxIdle = 32
	r.reset()
	e.launches.NoteActivity()
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed || len(e.idle) == maxIdle {
		r.free()
	} else {
		e.idle = append(e.idle, r)
	}
}
