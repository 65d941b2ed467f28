package exec

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weftcl/weft/exec/internal/spmd/plan"
)

// Plans says how the JIT comes by the plan of each kernel. With the zero value the cost model chooses, and a race
// between plans may overrule it.
type Plans struct {
	// NoRaces keeps every kernel to its first plan.
	NoRaces bool
	// pinned holds the text of plans by the name of their kernel, or by "" for all other kernels.
	pinned map[string]string
}

// ParsePlans reads the value of WEFT_PLAN: "race", "first", or plans as `weft build --emit plan` prints them.
// A semicolon may stand for the end of a line.
func ParsePlans(text string) (Plans, error) {
	switch strings.TrimSpace(text) {
	case "", "race":
		return Plans{}, nil
	case "first":
		return Plans{NoRaces: true}, nil
	}
	p, kernel := Plans{pinned: map[string]string{}}, ""
	for line := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == ';' || c == '\n' }) {
		line = strings.TrimSpace(line)
		if name, isName := strings.CutPrefix(line, "//"); isName {
			kernel = strings.TrimSpace(name)
			p.pinned[kernel] = ""
		} else if line != "" {
			p.pinned[kernel] += line + "\n"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.pinned)) {
		if _, err := plan.Parse(p.pinned[name]); err != nil {
			return Plans{}, fmt.Errorf("WEFT_PLAN must be race, first or the text of a plan; for %s, %w", cmp.Or(name, "every kernel"), err)
		}
	}
	return p, nil
}

// steer returns the tuning of a launch, with the plan that is pinned for its kernel unless it has a say of its own.
func (p *Plans) steer(t Tuning, kernel string) Tuning {
	if p.pinned != nil && t.Plan == "" && t.Width == 0 {
		t.Plan = cmp.Or(p.pinned[kernel], p.pinned[""])
	}
	return t
}

// pinOf returns the value of WEFT_PLAN that pins a kernel's plan.
func pinOf(kernel, plan string) string {
	return "// " + kernel + "; " + strings.ReplaceAll(strings.TrimSpace(plan), "\n", "; ")
}
