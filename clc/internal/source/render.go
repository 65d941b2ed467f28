package source

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const (
	// A longer chain of expansions or includes is shown by its two ends.
	maxChain = 6
	// An excerpt shows this many bytes on each side of the caret.
	excerptReach = 120
)

// String returns the build log.
func (l *Log) String() string {
	r := renderer{set: l.Set}
	for _, d := range l.Diagnostics {
		r.diagnostic(d)
	}
	if dropped := l.counts[Warning] - MaxWarnings; dropped > 0 {
		r.message(Note, NoPos, fmt.Sprintf("%d more warnings are not shown", dropped))
	}
	if l.Full() {
		r.message(Error, NoPos, "too many errors; the rest are not shown")
	}
	return r.out.String()
}

type renderer struct {
	out strings.Builder
	set *Set
}

func (r *renderer) diagnostic(d *Diagnostic) {
	r.includes(d.Pos)
	r.message(d.Severity, d.Pos, d.Message)
	r.expansions(d.Pos)
	for i := range d.Notes {
		r.diagnostic(&d.Notes[i])
	}
}

func (r *renderer) includes(pos Pos) {
	var chain []Place
	for f, _ := r.set.Locate(pos); f != nil && f.IncludedAt != NoPos; {
		var offset int
		f, offset = r.set.Locate(f.IncludedAt)
		chain = append(chain, f.Place(offset))
	}
	slices.Reverse(chain)
	for _, place := range ends(chain) {
		fmt.Fprintf(&r.out, "In file included from %s:%d:\n", printable(place.Name), place.Line)
	}
}

func (r *renderer) expansions(pos Pos) {
	var chain []Diagnostic
	for pos.InMacro() {
		e := r.set.expansionAt(pos)
		spelling := e.macro.Body[pos-e.base]
		if f, _ := r.set.Locate(spelling); f != nil && !f.Library {
			chain = append(chain, Diagnostic{Pos: spelling, Message: e.macro.Name})
		}
		pos = e.site
	}
	slices.Reverse(chain)
	for _, link := range ends(chain) {
		r.message(Note, link.Pos, "expanded from macro '"+link.Message+"'")
	}
}

func ends[T any](chain []T) []T {
	if len(chain) <= maxChain {
		return chain
	}
	return slices.Delete(chain, maxChain/2, len(chain)-maxChain/2)
}

func (r *renderer) message(severity Severity, pos Pos, text string) {
	f, offset := r.set.Locate(pos)
	if f == nil {
		fmt.Fprintf(&r.out, "%s: %s\n", severity, printable(text))
		return
	}
	place := f.Place(offset)
	fmt.Fprintf(&r.out, "%s:%d:%d: %s: %s\n", printable(place.Name), place.Line, place.Column, severity, printable(text))
	if len(bytes.TrimSpace(f.Text)) > 0 { // SPIR-V has positions, but no text
		r.excerpt(f.split(offset))
	}
}

// excerpt writes a line of source, and a caret under the start of its second part.
func (r *renderer) excerpt(before, after []byte) {
	left := printable(string(before[max(0, len(before)-excerptReach):]))
	right := printable(string(after[:min(len(after), excerptReach)]))
	if len(before) > excerptReach {
		left = "..." + left
	}
	if len(after) > excerptReach {
		right += "..."
	}
	indent := strings.Map(func(c rune) rune {
		if c == '\t' {
			return c
		}
		return ' '
	}, left)
	fmt.Fprintf(&r.out, "%s%s\n%s^\n", left, right, indent)
}

// printable keeps a log valid UTF-8, and free of NULs and terminal controls, whatever the source holds.
func printable(text string) string {
	return strings.Map(func(c rune) rune {
		if c != '\t' && unicode.IsControl(c) {
			return unicode.ReplacementChar
		}
		return c
	}, text)
}
