package source

import "fmt"

// Severity says whether a diagnostic fails the build.
type Severity uint8

// The severities.
const (
	Note Severity = iota
	Warning
	Error
)

func (s Severity) String() string { return [...]string{"note", "warning", "error"}[s] }

// A log keeps this many errors and warnings, and counts the rest.
const (
	MaxErrors   = 20
	MaxWarnings = 100
)

// Diagnostic is one message with its notes.
type Diagnostic struct {
	Severity Severity
	Pos      Pos
	Message  string
	Notes    []Diagnostic
}

// Note adds a note and returns d. It does nothing to the nil that stands for a dropped diagnostic.
func (d *Diagnostic) Note(pos Pos, format string, args ...any) *Diagnostic {
	if d != nil {
		d.Notes = append(d.Notes, Diagnostic{Severity: Note, Pos: pos, Message: fmt.Sprintf(format, args...)})
	}
	return d
}

// Log collects the diagnostics of one compilation.
type Log struct {
	Set               *Set
	NoWarnings        bool // -w
	WarningsAreErrors bool // -Werror

	Diagnostics []*Diagnostic
	counts      [Error + 1]int
}

// NewLog returns an empty log with an empty set.
func NewLog() *Log { return &Log{Set: &Set{}} }

// Errorf reports an error. The result is nil if the log is full.
func (l *Log) Errorf(pos Pos, format string, args ...any) *Diagnostic {
	return l.add(Error, MaxErrors, pos, format, args)
}

// Warnf reports a warning. The result is nil if it is not wanted.
func (l *Log) Warnf(pos Pos, format string, args ...any) *Diagnostic {
	if f, _ := l.Set.Locate(pos); l.NoWarnings || f != nil && f.Library {
		return nil
	}
	if l.WarningsAreErrors {
		return l.Errorf(pos, format+" [-Werror]", args...)
	}
	return l.add(Warning, MaxWarnings, pos, format, args)
}

func (l *Log) add(severity Severity, limit int, pos Pos, format string, args []any) *Diagnostic {
	l.counts[severity]++
	if l.counts[severity] > limit {
		return nil
	}
	d := &Diagnostic{Severity: severity, Pos: pos, Message: fmt.Sprintf(format, args...)}
	l.Diagnostics = append(l.Diagnostics, d)
	return d
}

// Errors returns the number of errors so far.
func (l *Log) Errors() int { return l.counts[Error] }

// Failed reports whether there was an error.
func (l *Log) Failed() bool { return l.Errors() > 0 }

// Full reports whether errors are being dropped, so that looking for more is pointless.
func (l *Log) Full() bool { return l.Errors() > MaxErrors }
