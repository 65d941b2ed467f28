package inspect

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Profile counts how often work-items ran the parts of one function of the user's. The positions are
// those of the values in Func's blocks.
type Profile struct {
	Func   *ir.Func
	Blocks []BlockCount // one for each of Func.Blocks, in that order
}

// BlockCount counts the work-items that entered a block, and those that left it for each successor.
// If the block ends in a branch, the first successor is the one for a true condition.
type BlockCount struct {
	Entered uint64
	Left    [2]uint64
	// Chosen counts, for each value of the block that IsChoice, the work-items whose condition was true.
	// It is empty if the block never ran.
	Chosen []uint64
}

// IsChoice reports whether v is a condition of the user's that needed no branch.
func IsChoice(v *ir.Value) bool {
	return v.Op == ir.OpSelect && v.Pos != nil && !v.Args[0].Type.IsVector()
}

// AddModule gives every function of a module a profile, so that those that never run are known too.
func (s *Session) AddModule(module *ir.Module) {
	for _, f := range module.Funcs {
		s.AddProfile(Profile{Func: f})
	}
	s.Flush()
}

// AddProfile adds counts to those of the same function. It ignores built-ins, which have no position.
func (s *Session) AddProfile(p Profile) {
	if !s.Cover || p.Func.Pos == nil || len(p.Func.Blocks) == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	total := s.profiled[p.Func.Pos]
	if total == nil {
		total = &Profile{Func: p.Func, Blocks: make([]BlockCount, len(p.Func.Blocks))}
		s.profiled[p.Func.Pos], s.profiles = total, append(s.profiles, total)
	}
	for i, count := range p.Blocks[:min(len(p.Blocks), len(total.Blocks))] { // a copy may have more
		if count.Entered == 0 {
			continue
		}
		sum := &total.Blocks[i]
		sum.Entered += count.Entered
		sum.Left[0] += count.Left[0]
		sum.Left[1] += count.Left[1]
		chosen := slices.Clone(count.Chosen) // Profiles has handed out the old ones
		for k, n := range sum.Chosen {
			chosen[k] += n
		}
		sum.Chosen = chosen
	}
}

// Profiles returns the counts so far. Each build of a source has profiles of its own.
func (s *Session) Profiles() []Profile {
	s.mu.Lock()
	defer s.mu.Unlock()
	profiles := make([]Profile, len(s.profiles))
	for i, p := range s.profiles {
		profiles[i] = Profile{p.Func, slices.Clone(p.Blocks)}
	}
	return profiles
}

// TakeProfiles is Profiles, after which the session starts afresh.
func (s *Session) TakeProfiles() []Profile {
	s.mu.Lock()
	defer s.mu.Unlock()
	profiles := make([]Profile, len(s.profiles))
	for i, p := range s.profiles {
		profiles[i] = *p
	}
	s.profiles = nil
	clear(s.profiled)
	return profiles
}

// Flush hands the counts so far to Counted.
func (s *Session) Flush() {
	if s.Counted != nil {
		s.Counted(s.TakeProfiles())
	}
}
