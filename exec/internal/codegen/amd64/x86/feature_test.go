package x86

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/internal/testenv"
)

// GNU as refuses an instruction that the features in force lack.
func TestRowsNameTheirFeatures(t *testing.T) {
	const assembler = "x86_64-linux-gnu-as"
	testenv.NeedPackage(t, "binutils-x86-64-linux-gnu", assembler)
	r := rand.New(rand.NewPCG(3, 4))
	var text strings.Builder
	text.WriteString(".intel_syntax noprefix\n")
	for op := range NumOps {
		for i := 0; i < 30 && !op.Is(relative); i++ {
			in, row := randomInst(r, op), &table[op]
			features := row.features()
			if !in.needsEVEX(row, in.fields(row)) && features&notAVX512 != 0 {
				features &= notAVX512
			}
			text.WriteString(".arch generic64\n")
			for feature := range features.All() {
				fmt.Fprintf(&text, ".arch .%s\n", strings.ToLower(strings.Replace(feature.String(), "BMI1", "BMI", 1)))
			}
			fmt.Fprintln(&text, in)
		}
	}
	command := exec.CommandContext(t.Context(), assembler, "-o", filepath.Join(t.TempDir(), "table.o"))
	command.Stdin = strings.NewReader(text.String())
	complaints, err := command.CombinedOutput()
	assert.NoError(t, err, "%s", complaints)
}

func TestNeedsOfTheLevels(t *testing.T) {
	assert.Equal(t, "AVX, AVX2, FMA, F16C, BMI1, BMI2, POPCNT, LZCNT", Needs(false).String())
	assert.Equal(t, "AVX512F, AVX512VL, AVX512CD, AVX512BW, AVX512DQ", (Needs(true) &^ Needs(false)).String())
}
