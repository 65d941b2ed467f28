// Package tuning lets Weft's own tests steer the compiler in ways that users cannot. The options travel
// in the context of a launch, so that they need no place in a public interface.
package tuning

import "context"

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
}

type key struct{}

// With returns a context whose launches follow the options.
func With(ctx context.Context, o Options) context.Context { return context.WithValue(ctx, key{}, o) }

// From returns the options of ctx, which are zero unless With set them.
func From(ctx context.Context) Options {
	o, _ := ctx.Value(key{}).(Options)
	return o
}
