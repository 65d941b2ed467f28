package exec

// meterSteps is how often a meter moves during a launch.
const meterSteps = 200

// runMetered runs a chunk in pieces and counts each, since one chunk can be the whole launch.
func (r *run) runMetered(runChunk func(*run, *station, uint64, uint64) error, s *station, first, end uint64) error {
	granule := max(r.variant.granule, 1)
	piece := max(r.groups/meterSteps/granule, 1) * granule
	for first < end && !r.stopped.Load() {
		next := min(first+piece, end)
		if err := runChunk(r, s, first, next); err != nil {
			return err
		}
		r.meter.Add(next - first)
		first = next
	}
	return nil
}
