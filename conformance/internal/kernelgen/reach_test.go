package kernelgen

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
	"github.com/weftcl/weft/internal/pass"
)

// census counts the programs that reach each thing.
type census map[string]int

// TestProgramsReachTheCompiler counts what is left of programs after the optimizer and the vectorizer, and
// the facts that their variants were compiled for.
func TestProgramsReachTheCompiler(t *testing.T) {
	const programs, fewest = 500, 2
	counts, hasRoom := census{}, true
	for seed := range uint64(programs) {
		p, listing := Generate(seed), &exec.Listing{}
		mode := kerneltest.Mode{Engine: exec.Interpreter, Tuning: exec.Tuning{Stage: exec.Vectorized, Target: "avx2"}, Listing: listing}
		_, err := Trial{Modes: []kerneltest.Mode{mode}}.Run(p)
		if errors.Is(err, ErrNoRoom) {
			hasRoom = false
			continue
		}
		require.NoError(t, err, p.Source())
		reached := launchesReached(p, listing.Facts)
		isBundled := strings.Contains(listing.Plan, "bundles")
		reached["bundles of groups of one"] = isBundled && volume(p.Local) == 1
		reached["bundles of groups with barriers"] = isBundled && volume(p.Local) > 1 && strings.Count(listing.Plan, "region") > 1
		reached["a loop that gets a new counter"] = p.features.has(countedLoops) && dependsOnPass(t, p, listing, "indvars")
		reached["a guess that trip counts agree"] = p.features.has(countedLoops) && dependsOnPass(t, p, listing, "equal-trips")
		noteMatrices(t, reached, p, listing)
		for _, f := range listing.Interpreted.CallTree() {
			for v := range f.Values {
				if v.Op == ir.OpCall {
					noteCall(reached, p, f, v)
				}
			}
		}
		for what, yes := range reached {
			if counts[what] += 0; yes {
				counts[what]++
			}
		}
	}
	for _, space := range []string{"private", "local", "global", "generic"} {
		counts["call with a scalar "+space+" pointer"] += 0
		counts["call with a varying "+space+" pointer"] += 0
	}
	for what, count := range counts {
		t.Log(count, what)
		assert.True(t, count >= fewest || !hasRoom && strings.HasPrefix(what, "large"), "only %d programs reach: %s", count, what)
	}
}

// noteMatrices marks what a program reaches of the work on vectors and matrices.
func noteMatrices(t *testing.T, reached map[string]bool, p *Program, listing *exec.Listing) {
	for _, word := range []string{" whole", " unrolled", " fission", " rows=", " bypass"} {
		reached["a plan with"+word] = strings.Contains(listing.Plan, word)
	}
	reached["components that are rejoined"] = strings.Contains(p.body.String(), "v0.x +=") && dependsOnPass(t, p, listing, "rejoin")
	reached["a slot that is shared"] = strings.Contains(p.body.String(), "t <= n") && dependsOnPass(t, p, listing, "coalesce-slots")
}

// dependsOnPass reports whether the compiler makes something else of a program without one of its passes or rules.
func dependsOnPass(t *testing.T, p *Program, with *exec.Listing, name string) bool {
	mode := kerneltest.Mode{Engine: exec.Interpreter, Tuning: exec.Tuning{Stage: exec.Vectorized, Target: "avx2"}, Listing: &exec.Listing{}}
	mode.Instruments = &pass.Instruments{Skip: []string{name}}
	_, err := Trial{Modes: []kerneltest.Mode{mode}}.Run(p)
	require.NoError(t, err, p.Source())
	return mode.Listing.Vector != with.Vector
}

func launchesReached(p *Program, facts opt.Launch) map[string]bool {
	anySize, usesFar := facts.LocalSize[0] == 0, strings.Contains(p.body.String(), "far")
	reached := map[string]bool{
		"the usual variant":        !anySize && facts.ZeroOffset && facts.SmallRange && facts.SmallObjects && facts.Disjoint,
		"overlapping buffers":      !facts.Disjoint && namesIn(p.body.String())["twin"],
		"an offset":                !facts.ZeroOffset && facts.SmallRange && !p.General,
		"IDs beyond 2^31":          !facts.SmallRange,
		"a handful of work-items":  p.Items() < 8,
		"no local size":            anySize && p.Local[0] == 0,
		"non-uniform groups":       anySize && p.isRagged(),
		"the general variant":      anySize && p.Local[0] != 0 && !p.isRagged() && !facts.ZeroOffset && p.Offset == [3]uint64{},
		"large object, under 4 GB": !facts.SmallObjects && usesFar && p.FarBytes < 1<<32,
		"large object, over 4 GB":  !facts.SmallObjects && usesFar && p.FarBytes > 1<<32,
		"call of any kind":         false,
	}
	for _, route := range routes {
		reached["large object as "+string(route)] = (!facts.SmallObjects || route.isHidden()) && usesFar && p.FarRoute == route
	}
	return reached
}

// noteCall marks what a call in the vectorizer's output is an example of. The copies of a function
// are numbered after a dot.
func noteCall(reached map[string]bool, p *Program, caller *ir.Func, call *ir.Value) {
	callee := call.Callee()
	at := slices.IndexFunc(p.helpers, func(h *helper) bool { return strings.HasPrefix(callee.Name, h.name) })
	if at < 0 {
		return
	}
	h := p.helpers[at]
	for what, yes := range map[string]bool{
		"of any kind":                 true,
		"to a noinline helper":        h.qualifier != "",
		"to a large helper":           h.large && !call.Block.Cold,
		"from a cold block":           h.qualifier == "" && !h.large && call.Block.Cold,
		"from a helper":               strings.HasPrefix(caller.Name, "helper"),
		"past the limit on variants":  strings.HasSuffix(callee.Name, ".5"),
		"that returns a struct":       h.result.typ == "Triple" || h.result.typ == "Row",
		"that is given a struct":      strings.Contains(h.source(), "Triple given"),
		"whose result is not used":    call.Type != ir.Void && !isUsed(call, caller),
		"whose result is used":        isUsed(call, caller),
		"that has no result to leave": h.result.typ == "void",
	} {
		reached["call "+what] = reached["call "+what] || yes
	}
	lent := slices.IndexFunc(h.params, func(p parameter) bool { return p.gives.has(hasLent) })
	if hasHiddenParameter := h.result.typ[0] < 'a'; lent >= 0 && !hasHiddenParameter {
		shape, space := "scalar", strings.Replace(strings.Fields(h.params[lent].text)[0], "uint", "generic", 1)
		if callee.Params[lent].Type.IsVector() {
			shape = "varying"
		}
		reached[fmt.Sprintf("call with a %s %s pointer", shape, space)] = true
	}
}

func isUsed(v *ir.Value, f *ir.Func) bool {
	for user := range f.Values {
		if slices.Contains(user.Args, v) {
			return true
		}
	}
	return false
}
