// Package inspect holds what the checker and the coverage counter learn from launches: a Session, its
// findings, its execution counts, and which bytes of memory have a value. It runs nothing itself.
package inspect

import (
	"slices"
	"sync"

	"github.com/weftcl/weft/internal/ir"
)

// Options say what a session does.
type Options struct {
	Check bool // look for bugs
	Cover bool // count the blocks and branches that run
	// Counted, if not nil, takes the counts whenever a program is built or a launch ends.
	Counted func([]Profile)
	// Seed, unless zero, shuffles the order of work-groups and of the work-items in each.
	Seed uint64
	// Report, if not nil, hears of each finding when its launch ends or has run long, with the count
	// since it last did.
	// isNew is false if the finding folds into an earlier one. Calls never overlap, and must not use the session.
	Report func(f Finding, isNew bool)
}

// Session watches any number of launches. They run on the interpreter, each on one thread and in an
// order that is the same every time. A Session is safe for concurrent use.
type Session struct {
	Options
	// Memory is nil, and so knows nothing, unless Check is set.
	Memory *Memory

	mu       sync.Mutex
	findings Findings
	profiles []*Profile
	profiled map[*ir.Pos]*Profile // by the position of the function, which its copies share
}

// NewSession returns a session that has seen nothing.
func NewSession(options Options) *Session {
	s := &Session{Options: options, profiled: map[*ir.Pos]*Profile{}}
	if options.Check {
		s.Memory = &Memory{}
	}
	return s
}

// Add records findings.
func (s *Session) Add(findings ...Finding) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range findings {
		if isNew := s.findings.Add(f); s.Report != nil {
			s.Report(f, isNew)
		}
	}
}

// Findings returns all that was found, in the order of first occurrence.
func (s *Session) Findings() []Finding {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.findings.List)
}

// TakeFindings is Findings, after which the session starts afresh.
func (s *Session) TakeFindings() []Finding {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := s.findings.List
	s.findings = Findings{}
	return taken
}

// Launch puts a launch under a session.
type Launch struct {
	Session *Session
	Memory  *Memory // that of the session under which the buffers were made
	// Access gives, by parameter, what the host's flags let a kernel do with a buffer. It may be short.
	Access []ir.Access
}

// NewLaunch returns a launch whose buffers were made under s and may be used in any way, or nil if s is nil.
func (s *Session) NewLaunch() *Launch {
	if s == nil {
		return nil
	}
	return &Launch{Session: s, Memory: s.Memory}
}
