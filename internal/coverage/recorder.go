package coverage

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/process"
)

// Recorder adds counts to an LCOV file. It is safe for concurrent use.
type Recorder struct {
	path        string
	kernelFiles func() []string

	mu      sync.Mutex
	sources map[*ir.File]*source
}

// FromEnv returns the recorder that WEFT_COVER asks for, or nil.
func FromEnv() (*Recorder, error) {
	path := os.Getenv("WEFT_COVER")
	if path == "" {
		return nil, nil
	}
	return NewRecorder(path)
}

// NewRecorder returns a recorder for a file, which it creates, or else checks.
func NewRecorder(path string) (*Recorder, error) {
	path, err := filepath.Abs(path) // the host may change its folder
	if err != nil {
		return nil, err
	}
	r := &Recorder{path: path, kernelFiles: sync.OnceValue(kernelFiles), sources: map[*ir.File]*source{}}
	return r, r.merge(nil)
}

// Cover returns options under which a session records its counts as it goes, unless r is nil. No call is there
// to fail by then, so errors go to standard error.
func (r *Recorder) Cover(options inspect.Options) inspect.Options {
	if r != nil {
		options.Cover, options.Counted = true, func(profiles []inspect.Profile) {
			if err := r.Record(profiles); err != nil {
				process.Warn(err)
			}
		}
	}
	return options
}

// Record adds counts to the file at once, as the process may end without notice.
func (r *Recorder) Record(profiles []inspect.Profile) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	report := Report{}
	for _, p := range profiles {
		r.count(report, p)
	}
	for _, s := range r.sources {
		if err := s.saveCopy(report); err != nil {
			return err
		}
	}
	return r.merge(report)
}

func (r *Recorder) merge(counts Report) error {
	err := transform(r.path, func(text []byte) ([]byte, error) {
		report, err := Parse(text)
		if err != nil {
			return nil, err
		}
		report.Add(counts)
		return report.LCOV(), nil
	})
	if err != nil {
		return fmt.Errorf("cannot add coverage to %s: %w", r.path, err)
	}
	return nil
}

// count adds one function. A line ran as often as the part of it that ran most.
func (r *Recorder) count(report Report, p inspect.Profile) {
	if at, ok := r.resolve(report, p.Func.Pos); ok {
		at.file.Functions[Function{at.line, p.Func.Name}] += p.Blocks[0].Entered
	}
	lines, conditions := map[place]uint64{}, map[place]int{}
	seen := map[*ir.Pos]bool{}
	for _, s := range steps(p) {
		at, ok := r.resolve(report, s.Pos)
		if !ok {
			continue
		}
		if s.isCondition {
			at.file.addBranch(Branch{at.line, at.column, conditions[at]}, s.outcomes)
			conditions[at]++
		}
		// What the compiler adds, such as the jump after an if, has the very position of the step before it.
		if !seen[s.Pos] {
			seen[s.Pos], at.column = true, 0
			lines[at] = max(lines[at], s.count)
		}
	}
	for at, count := range lines {
		at.file.Lines[at.line] += count
	}
}

// step is an operation with its counts.
type step struct {
	*ir.Value
	count       uint64
	isCondition bool
	outcomes    [2]uint64
}

// steps lists a function's operations in the order in which the front end made them.
func steps(p inspect.Profile) (list []step) {
	for i, block := range p.Func.Blocks {
		counts := p.Blocks[i]
		for _, v := range block.Values {
			s := step{Value: v, count: counts.Entered}
			switch {
			case v.Op == ir.OpAlloca || v.Op == ir.OpPhi:
				continue
			case v.Op == ir.OpBranch:
				s.isCondition, s.outcomes = true, counts.Left
			case inspect.IsChoice(v):
				if s.isCondition = true; len(counts.Chosen) > 0 {
					s.outcomes = [2]uint64{counts.Chosen[0], counts.Entered - counts.Chosen[0]}
					counts.Chosen = counts.Chosen[1:]
				}
			}
			list = append(list, s)
		}
	}
	slices.SortFunc(list, func(a, b step) int { return cmp.Compare(a.ID, b.ID) })
	return list
}

// place is a position in a file of the report.
type place struct {
	file         *File
	line, column int
}

func (r *Recorder) resolve(report Report, pos *ir.Pos) (_ place, ok bool) {
	if pos == nil {
		return place{}, false
	}
	s := r.sources[pos.File]
	if s == nil {
		s = locate(pos.File, r.path+copiesSuffix, r.kernelFiles)
		r.sources[pos.File] = s
	}
	line, column := s.lineColumn(pos)
	for _, p := range s.parts {
		if line >= p.first && line <= p.last {
			return place{report.file(p.path, p.version), line + p.shift, column}, true
		}
	}
	return place{}, false
}
