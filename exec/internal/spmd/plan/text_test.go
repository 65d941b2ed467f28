package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
)

func TestWordsMayComeInAnyOrder(t *testing.T) {
	p, err := Parse("kernel strips lanes width=16 flat\r\n  region wide width=8 lanes\r\nregion once\r\n")
	require.NoError(t, err)
	assert.Equal(t, &Plan{
		Walk: kernel.WalkFlat, Strategy: Strategy{Lanes: true, MaxWidth: 16, Strips: true},
		Regions: []Region{{Mode: Lanes, Width: 8, Wide: true}, {Mode: Once}},
	}, p)
	assert.Equal(t, "kernel flat width=16 lanes strips\nregion lanes width=8 wide\nregion once width=0\n", p.String())
}

func TestBadTextIsRefusedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                       `line 1 of the plan: it must start with "kernel"`,
		"kernel\nkernel":         `line 2 of the plan: it must start with "region"`,
		"kernel wide":            `line 1 of the plan: "wide" means nothing for a kernel`,
		"kernel\nregion width=x": `line 2 of the plan: the width "x" is no number`,
	} {
		_, err := Parse(text)
		assert.EqualError(t, err, want)
	}
}
