package exec

import "github.com/weftcl/weft/exec/internal/spmd/plan"

// Stage is a form of a kernel on its way to machine code. The interpreter runs all but the first.
type Stage uint8

// The stages.
const (
	Machine    Stage = iota // machine code; an executor that has no JIT runs Source instead
	Source                  // the front end's IR
	Optimized               // the optimizer's output
	Vectorized              // the group function
)

// Tuning overrides the executor's choices for a launch, so that tests reach every form of a kernel.
type Tuning struct {
	Stage Stage
	Width int // SIMD lanes; 0 leaves the choice to the cost model
	// Plan, unless empty, is the text of the plan for the vectorizer to follow. It takes the place of Width.
	Plan string
	// General asks at once for the variant that launches share when a kernel has had too many.
	General bool
}

// givenPlan returns nil if the choice is left to the cost model.
func (t Tuning) givenPlan() (*plan.Plan, error) {
	switch {
	case t.Plan != "":
		return plan.Parse(t.Plan)
	case t.Width > 0:
		return plan.OfWidth(t.Width), nil
	}
	return nil, nil
}
