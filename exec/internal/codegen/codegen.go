// Package codegen turns IR into machine code for amd64 or arm64.
//
// Each function goes through the table in passes.go, first as IR and from "select" on as machine IR. Of the packages
// below this one, only amd64 and arm64 know a machine:
//
//	induction turns the indexes of loops into pointers that advance
//	expand    rewrites the operations that have no instructions
//	dot       finds dot products of small integers
//	split     divides vectors among registers
//	backend   walks the function for amd64 or arm64, which select instructions, and in the end emit them
//	mir       removes what is unused, folds loads, schedules, and lays out the blocks
//	regalloc  assigns registers and stack slots
package codegen

import (
	"fmt"

	"github.com/weftcl/weft/exec/internal/codegen/amd64"
	"github.com/weftcl/weft/exec/internal/codegen/arm64"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/pass"
)

// Options say what to compile for.
type Options struct {
	Target *target.Target
	// External lists the globals that lie outside the code, which imports their addresses. The others become part of it.
	External    []*ir.Global
	Instruments *pass.Instruments
}

// image is the code for one target, while it is being made.
type image interface {
	Exclude(external []*ir.Global)
	Native(v *ir.Value) bool
	Select(f *ir.Func) (*mir.Func, error)
	Emit(index int, f *mir.Func)
	Finish() *backend.Code
}

func newImage(funcs []*ir.Func, t *target.Target) image {
	if t.Architecture == target.ARM64 {
		return arm64.NewImage(funcs, t)
	}
	return amd64.NewImage(funcs, t)
}

// Compile translates entry and all that it calls, and consumes them.
func Compile(entry *ir.Func, options Options) (*Object, error) {
	sources := entry.CallTree()
	image := newImage(sources, options.Target)
	image.Exclude(options.External)
	funcs := make([]function, len(sources))
	for i, source := range sources {
		if len(source.Blocks) == 0 {
			return nil, fmt.Errorf("%s is called but has no body", source.Name)
		}
		source.SortBlocks()
		funcs[i] = function{image: image, target: options.Target, source: source}
		if err := funcs[i].runPasses(options.Instruments); err != nil {
			return nil, fmt.Errorf("generating code for %s: %w", source.Name, err)
		}
	}
	// A frame's alignment depends on the variables of every function.
	for i, f := range funcs {
		image.Emit(i, f.machine)
	}
	code := image.Finish()
	return &Object{
		Code: code.Bytes, Entry: code.Symbols[len(funcs)-1].Offset, Relocs: code.Relocs, Imports: code.Imports,
		StackSize: code.StackSize, Symbols: code.Symbols, code: code,
	}, nil
}
