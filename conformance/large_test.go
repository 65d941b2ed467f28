package conformance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/conformance/internal/kerneltest"
)

var largeKernels = flag.Uint64("large", 12, "how many random kernels of each large kind to try")

// largeBodies writes kernels that are past the sizes at which the compiler changes its ways: regions merge,
// joins become trees, and live sets are thinned. They follow growthPrelude, and have no races.
type largeBodies struct{ *rand.Rand }

func (g largeBodies) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

// groupTest is the same for the whole group, though the compiler cannot always tell.
func (g largeBodies) groupTest() string {
	return fmt.Sprintf("in[%s + %d] %% 4 > 0", g.oneOf("0", "u % 64", "n", "i / 64"), g.IntN(100))
}

func (g largeBodies) statements(count, depth int) (code string) {
	for range count {
		switch kind := g.IntN(12); {
		case kind < 5:
			code += fmt.Sprintf("if (%s) { u += in[u %% 512]; EXCHANGE(%d) s ^= u + near; }\n", g.groupTest(), g.IntN(64))
		case kind < 9 || depth == 0:
			code += g.oneOf(
				"s = s * 5 + n;", "u = u * 3 + 1;", "own[s % 4] += u;", "s += own[u % 4];", "near = i + u % 8;", "s += in[near];",
				"if (s % 61 == 0) return;", "if (s % 59 == 0) goto end;", "for (uint j = 0; j < s % 3; j++) own[j] ^= s;",
			)
		case kind == 9:
			code += fmt.Sprintf("if (%s) { %s } else { %s }", g.groupTest(), g.statements(3, depth-1), g.statements(2, depth-1))
		default:
			code += fmt.Sprintf("for (uint n = 0; n < in[%d] %% 4; n++) { %s if (%s) %s; %s }", g.IntN(100),
				g.statements(3, depth-1), g.groupTest(), g.oneOf("break", "continue", "u++"), g.statements(2, depth-1))
		}
	}
	return code
}

func (g largeBodies) barriers() string {
	return "uint u = 1, n = 0, near = i, own[4] = {0}; EXCHANGE(1) if (i >= 57) return;" + g.statements(12, 2) + "end: s += own[s % 4] + u;"
}

// branches has many ways out of a loop or into a switch, and many variables that live across them.
func (g largeBodies) branches() string {
	ways, variables := 130+g.IntN(40), 1+g.IntN(150)
	code := repeated("uint v# = in[i + #], w# = in[#] * 3;", variables) + "for (uint n = 0; n < 5; n++) {"
	head, tail := "if (s %% 499 == %d) { %s %s }", ""
	if g.IntN(2) == 0 {
		code, head, tail = code+"switch ("+g.oneOf("s", "in[n]")+" % 180) {", "case %d: %s %s", "}"
	}
	for way := range ways {
		change := fmt.Sprintf("v%d += s; s = s * 3 + w%d;", g.IntN(variables), g.IntN(variables))
		code += fmt.Sprintf(head+"\n", way, change, g.oneOf("break;", "break;", "continue;", "goto end;", ""))
	}
	return code + tail + "s += 7; } end:" + repeated("s = s * 31 + v# ^ w#;", variables)
}

func TestRandomLargeKernels(t *testing.T) {
	modes := kerneltest.Modes()
	for seed := *firstSeed; seed < *firstSeed+*largeKernels; seed++ {
		g := largeBodies{rand.New(rand.NewPCG(seed, 0))}
		for _, body := range []string{g.barriers(), g.branches()} {
			launch, mode := growthLaunch(t, body), modes[g.IntN(len(modes))]
			want, got := make([]uint32, 64), make([]uint32, 64)
			launch.Run(t, growthInput(), want)
			_, err := launch.Try(mode, growthInput(), got)
			require.NoError(t, err, "seed %d, %v", seed, mode)
			require.Equal(t, want, got, "seed %d, %v\n%s", seed, mode, body)
		}
	}
}
