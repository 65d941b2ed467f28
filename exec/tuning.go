package exec

import (
	"fmt"
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/exec/internal/target"
)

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
	// Target, unless empty, names the target for which the stage Vectorized plans, in place of this processor.
	Target string
	// General asks at once for the variant that launches share when a kernel has had too many.
	General bool
}

// steer applies the tuning to the vectorizer's options.
func (t Tuning) steer(options *spmd.Options) (err error) {
	if t.Target != "" {
		i := slices.IndexFunc(target.All, func(known *target.Target) bool { return known.Name == t.Target })
		if i < 0 || t.Stage != Vectorized {
			return fmt.Errorf("the target %q must be one of %v, at the stage Vectorized", t.Target, target.All)
		}
		options.Target = target.All[i]
	}
	switch {
	case t.Plan != "":
		options.Plan, err = plan.Parse(t.Plan)
	case t.Width > 0:
		options.Plan = plan.OfWidth(t.Width)
	}
	return err
}
