// Package tuning lets Weft's own tests steer the compiler in ways that users cannot. The options travel
// in the context of a launch, so that they need no place in a public interface.
package tuning

import (
	"context"

	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
)

// Stage is a form of a kernel on its way to machine code.
type Stage uint8

// The stages.
const (
	// Default is what the executor's engine runs: machine code, or the unoptimized IR.
	Default Stage = iota
	// Source is the unoptimized IR, run by the interpreter.
	Source
	// Optimized is the optimizer's output, run by the interpreter.
	Optimized
	// Vectorized is the group function, run by the interpreter.
	Vectorized
)

// Options override the executor's choices.
type Options struct {
	Stage Stage
	Width int // SIMD lanes; 0 leaves the choice to the cost model
	// Baseline keeps to the oldest instruction set that the JIT has for this architecture.
	Baseline bool
	// General asks at once for the variant that launches share when a kernel has had too many.
	General bool
	// Trace, if not nil, records what a launch at the stage Vectorized compiles.
	Trace *Trace
}

// Trace is a variant as the vectorizer left it.
type Trace struct {
	Facts opt.Launch
	Group *ir.Func
}

// Record does nothing on a nil Trace.
func (t *Trace) Record(facts opt.Launch, group *ir.Func) {
	if t != nil {
		t.Facts, t.Group = facts, group
	}
}

type key struct{}

// With returns a context whose launches follow the options.
func With(ctx context.Context, o Options) context.Context { return context.WithValue(ctx, key{}, o) }

// From returns the options of ctx, which are zero unless With set them.
func From(ctx context.Context) Options {
	o, _ := ctx.Value(key{}).(Options)
	return o
}
