package optimizer

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
)

// wideHash returns a kernel that runs steps on a ulong h, with x for a byte of input and j for the step's number.
func wideHash(t *testing.T, steps []string, end string) *ir.Func {
	var body strings.Builder
	for j, step := range steps {
		fmt.Fprintf(&body, "{ int j = %d; uchar x = in[j %% 64]; %s }\n", j, step)
	}
	return build(t, "kernel void k(global uchar *in, global uint *out) { if (get_global_id(0) > 0) return; ulong h = 5381;\n"+
		body.String()+end+"}").Kernels()[0]
}

var hashSteps = []string{
	"h = (h << 5) + h + x;",
	"h = (h ^ x) * 0x100000001b3;",
	"h = x + (h << 6) + (h << 16) - h;",
	"h = x & 1 ? h * 3 + x : (h << 2) - (char)x;",
	"h = (h << 5) + h + x; out[j % 16] ^= h;",
	"h = (h * 31 + x & 0xffffffff) | (ulong)x << 32;",
}

func TestAWideHashThatIsCutTo32BitsStaysItsSize(t *testing.T) {
	const length = 300
	for _, step := range hashSteps {
		steps := slices.Repeat([]string{step}, length)
		f := compare(t, wideHash(t, steps, "out[0] = h;"), nil, fullKnowledge, 1)
		assert.Less(t, f.NumValues(), 30*length, step)
	}
}

func TestALongHashIsNarrowedWhole(t *testing.T) {
	steps := slices.Repeat([]string{hashSteps[0]}, 3000)
	for v := range opt.Kernel(wideHash(t, steps, "out[0] = h;"), fullKnowledge, verifying).Values {
		if !assert.NotEqual(t, ir.I64, v.Type, v) {
			break
		}
	}
}

func TestNarrowingEndsWhereALowHalfComesFromAnEarlierBlock(t *testing.T) {
	end := "int x = in[0]; if (in[1]) out[0] = ((x + 0x100000000L) ^ in[2]) + in[3];"
	assert.NotContains(t, compare(t, wideHash(t, nil, end), nil, fullKnowledge, 1).String(), "trunc")
}

func TestBlocksThatCutOneHashDoNotEachCopyIt(t *testing.T) {
	const length = 100
	end := "switch (in[0]) {"
	for i := range length {
		end += fmt.Sprintf("case %d: out[%d] = h; break;", i, i%16)
	}
	steps := slices.Repeat([]string{hashSteps[0]}, length)
	assert.Less(t, compare(t, wideHash(t, steps, end+"}"), nil, fullKnowledge, 1).NumValues(), 40*length)
}

func TestRandomWideHashesKeepTheirResults(t *testing.T) {
	choices := append([]string{"h ^= h >> 29;", "h += (ulong)x << 40;", "if (x > 99) out[1] += h;", "h = ~h + (int)h;"}, hashSteps...)
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 2))
		steps := make([]string, 1+r.IntN(30))
		for j := range steps {
			steps[j] = choices[r.IntN(len(choices))]
		}
		compare(t, wideHash(t, steps, "out[0] = h;"), nil, fullKnowledge, seed)
	}
}
