// Package pass holds what all pipelines of the compiler share: the instruments that dump, verify, skip and bisect
// their passes.
package pass

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
)

// All stands for every pass in Instruments.Dump.
const All = "all"

// Info describes one pass of a pipeline.
type Info struct {
	Name     string
	Optional bool // the code is right without it, so it may be skipped
	Rule     bool // it is no pass, but a heuristic that passes consult
}

// Unit is what a pass works on: a function in IR or in machine IR.
type Unit interface {
	fmt.Stringer
	Verify() error
}

// Instruments watch and steer passes, which they know by name. Several compilations may share them, and nil does nothing.
type Instruments struct {
	Dump   []string // the passes after which the unit is printed
	Skip   []string // optional passes that do not run
	Verify bool     // every pass has its result checked
	// Bisect numbers the runs of optional passes, reports each, and allows only the first Limit.
	Bisect bool
	Limit  int64
	Output io.Writer

	runs atomic.Int64
}

// Allows reports whether an optional pass may run on the named function. The code is right either way.
func (in *Instruments) Allows(pass, function string) bool {
	if in == nil {
		return true
	}
	if slices.Contains(in.Skip, pass) {
		return false
	}
	if !in.Bisect {
		return true
	}
	run, verdict := in.runs.Add(1), "runs"
	if run > in.Limit {
		verdict = "is skipped"
	}
	_, _ = fmt.Fprintf(in.Output, "weft: bisect %d: %s on %s %s\n", run, pass, function, verdict)
	return run <= in.Limit
}

// After follows every pass. It panics if the result is invalid, as the compiler does for any fault of its own.
func (in *Instruments) After(pass string, unit Unit) {
	if in == nil {
		return
	}
	if slices.Contains(in.Dump, pass) || slices.Contains(in.Dump, All) {
		_, _ = fmt.Fprintf(in.Output, "// after %s\n%s\n", pass, unit)
	}
	if !in.Verify {
		return
	}
	if err := unit.Verify(); err != nil {
		panic(fmt.Errorf("after %s: %w\n%s", pass, err, unit))
	}
}

// Check returns an error if the instruments name a pass that is not in the list, or skip one that must run.
func (in *Instruments) Check(passes []Info) error {
	if in == nil {
		return nil
	}
	var all, optional []string
	for _, p := range passes {
		if !p.Rule && !slices.Contains(all, p.Name) {
			all = append(all, p.Name)
		}
		if p.Optional && !slices.Contains(optional, p.Name) {
			optional = append(optional, p.Name)
		}
	}
	for _, name := range in.Dump {
		if name != All && !slices.Contains(all, name) {
			return fmt.Errorf("there is no pass %q; dump takes %s or one of these: %s", name, All, strings.Join(all, ", "))
		}
	}
	for _, name := range in.Skip {
		if slices.Contains(optional, name) {
			continue
		}
		fault := fmt.Sprintf("there is no pass %q", name)
		if slices.Contains(all, name) {
			fault = fmt.Sprintf("the pass %q must run", name)
		}
		return fmt.Errorf("%s; skip takes one of these: %s", fault, strings.Join(optional, ", "))
	}
	return nil
}
