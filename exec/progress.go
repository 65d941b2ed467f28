package exec

import "sync/atomic"

// Meter counts the work-groups of one launch at a time, as they end.
type Meter struct{ done, total atomic.Uint64 }

// Fraction returns how much of the launch is done, from 0 to 1.
func (m *Meter) Fraction() float64 {
	return min(float64(m.done.Load())/float64(max(m.total.Load(), 1)), 1)
}

// Reset forgets the last launch.
func (m *Meter) Reset() { m.begin(0) }

func (m *Meter) begin(groups uint64) {
	if m != nil {
		m.done.Store(0)
		m.total.Store(groups)
	}
}

func (m *Meter) add(groups uint64) {
	if m != nil {
		m.done.Add(groups)
	}
}

// meterSteps is how often a meter moves during a launch.
const meterSteps = 200

// runMetered runs a chunk in pieces and counts each, since one chunk can be the whole launch.
func (r *run) runMetered(runChunk func(*run, *workspace, uint64, uint64) error, w *workspace, first, end uint64) error {
	granule := max(r.granule(), 1)
	piece := max(r.groups/meterSteps/granule, 1) * granule
	for first < end && !r.stopped.Load() {
		next := min(first+piece, end)
		if err := runChunk(r, w, first, next); err != nil {
			return err
		}
		r.meter.add(next - first)
		first = next
	}
	return nil
}
