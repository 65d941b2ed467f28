// Package clc compiles and links programs in OpenCL C or SPIR-V, and saves and loads them as binaries.
//
// Its functions are safe for concurrent use. Every error is an [*Error].
//
// Only [Error], [ErrBinary] and [Program.Binary] are for programs outside Weft. The rest may change in any release.
package clc

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/process"
)

// Kind says how far a program has come.
type Kind uint8

// The kinds. Binaries hold these numbers.
const (
	Object     Kind = iota + 1 // compiled, and ready to be linked
	Library                    // objects gathered by -create-library
	Executable                 // its kernels can run
)

// Program is the result of a compilation or a link. It never changes.
type Program struct {
	kind   Kind
	module *ir.Module
	log    string
	units  []*unit
}

// Kind returns what the program can be used for.
func (p *Program) Kind() Kind { return p.kind }

// Module returns the program's code, which the caller must not change.
func (p *Program) Module() *ir.Module { return p.module }

// Log returns the warnings of the step that made the program.
func (p *Program) Log() string { return p.log }

// UniformWorkGroups reports whether every global size must be a multiple of the local size, as
// OpenCL C 1.x and the option -cl-uniform-work-group-size promise.
func (p *Program) UniformWorkGroups() bool {
	return slices.ContainsFunc(p.units, func(u *unit) bool { return u.uniformWorkGroups })
}

// Debug reports whether any step that made the program had the option -g.
func (p *Program) Debug() bool {
	return slices.ContainsFunc(p.units, func(u *unit) bool { return u.debug })
}

// ArgInfo reports whether any step that made the program had the option -cl-kernel-arg-info.
func (p *Program) ArgInfo() bool {
	return slices.ContainsFunc(p.units, func(u *unit) bool { return u.argInfo })
}

func (p *Program) unitsWithLateFlags(o *options) []*unit {
	units := make([]*unit, len(p.units))
	for i, u := range p.units {
		units[i] = u.withLateFlags(o)
	}
	return units
}

// Build makes an Executable of a program of any kind. Of the options, only -g and -cl-kernel-arg-info still have an effect.
func (p *Program) Build(options string) (*Program, error) {
	return guarded(func() (*Program, error) {
		o, err := parseOptions(options, translating)
		if err != nil {
			return nil, err
		}
		units := p.unitsWithLateFlags(o)
		if p.kind != Executable {
			return linkUnits(Executable, units)
		}
		return &Program{kind: Executable, module: p.module, units: units}, nil
	})
}

// The causes of an Error, other than a fault in the program's source or symbols.
var (
	ErrOptions = errors.New("invalid options")
	ErrBinary  = errors.New("invalid program binary")
	ErrSPIRV   = errors.New("not a SPIR-V module")
	ErrSpecID  = errors.New("no such specialization constant")
)

// Error is a failure to make a program.
type Error struct {
	log   string
	cause error
}

// Error returns the build log.
func (e *Error) Error() string { return e.log }

// Unwrap returns one of the causes above, or nil.
func (e *Error) Unwrap() error { return e.cause }

func errorf(cause error, format string, args ...any) error {
	return &Error{log: "error: " + fmt.Sprintf(format, args...) + "\n", cause: cause}
}

// guarded turns a fault in the compiler into a failed build, since the process belongs to someone else.
func guarded(step func() (*Program, error)) (p *Program, err error) {
	defer func() {
		if r := recover(); r == process.ErrOutOfMemory {
			p, err = nil, errorf(process.ErrOutOfMemory, "%v", r)
		} else if r != nil {
			p, err = nil, errorf(nil, "internal compiler error, which is a bug in Weft: %v\n%s", r, debug.Stack())
		}
	}()
	process.ReserveStack()
	return step()
}

// Compile compiles source to an Object. #include finds headers by their names in the map, and then on disk.
func Compile(source []byte, options string, headers map[string][]byte) (*Program, error) {
	return guarded(func() (*Program, error) { return newInput(source, options, headers).compile(Object) })
}

// Build compiles source to an Executable.
func Build(source []byte, options string) (*Program, error) {
	return guarded(func() (*Program, error) { return newInput(source, options, nil).compile(Executable) })
}

// Link joins objects and libraries into an Executable or, with the option -create-library, a Library.
func Link(options string, parts ...*Program) (*Program, error) {
	return guarded(func() (*Program, error) {
		o, err := parseOptions(options, linking)
		if err != nil {
			return nil, err
		}
		if len(parts) == 0 {
			return nil, errorf(nil, "there is nothing to link")
		}
		var units []*unit
		for i, part := range parts {
			if part == nil || part.kind != Object && part.kind != Library {
				return nil, errorf(nil, "input %d of the link is neither an object nor a library", i+1)
			}
			units = append(units, part.unitsWithLateFlags(o)...)
		}
		if o.createLibrary {
			return linkUnits(Library, units)
		}
		return linkUnits(Executable, units)
	})
}
