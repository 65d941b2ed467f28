// Package progress counts the work-groups of a launch as they end. The meter travels in the launch's
// context, so that it needs no place in a public interface.
package progress

import (
	"context"
	"sync/atomic"
)

// Meter follows one launch at a time.
type Meter struct{ done, total atomic.Uint64 }

// Begin starts on a launch of so many work-groups. A nil Meter does nothing.
func (m *Meter) Begin(total uint64) {
	if m != nil {
		m.done.Store(0)
		m.total.Store(total)
	}
}

// Add counts work-groups that have ended. A nil Meter does nothing.
func (m *Meter) Add(groups uint64) {
	if m != nil {
		m.done.Add(groups)
	}
}

// Fraction returns how much of the launch is done, from 0 to 1.
func (m *Meter) Fraction() float64 {
	return min(float64(m.done.Load())/float64(max(m.total.Load(), 1)), 1)
}

type key struct{}

// With returns a context whose launches report to m.
func With(ctx context.Context, m *Meter) context.Context { return context.WithValue(ctx, key{}, m) }

// From returns the meter of ctx, or nil.
func From(ctx context.Context) *Meter {
	m, _ := ctx.Value(key{}).(*Meter)
	return m
}
