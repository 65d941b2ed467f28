package pass

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCheckListsTheNames(t *testing.T) {
	passes := []Info{{Name: "inline"}, {Name: "fold", Optional: true}, {Name: "hoist", Optional: true}, {Name: "fold", Optional: true}}
	assert.NoError(t, (&Instruments{Dump: []string{All, "inline"}, Skip: []string{"fold"}}).Check(passes))
	for want, instruments := range map[string]*Instruments{
		`there is no pass "Fold"; dump takes all or one of these: inline, fold, hoist`: {Dump: []string{"fold", "Fold"}},
		`there is no pass "all"; skip takes one of these: fold, hoist`:                 {Skip: []string{All}},
		`the pass "inline" must run; skip takes one of these: fold, hoist`:             {Skip: []string{"inline"}},
	} {
		assert.EqualError(t, instruments.Check(passes), want)
	}
}

func TestBisectionCountsWhatIsNotSkipped(t *testing.T) {
	var said strings.Builder
	in := &Instruments{Skip: []string{"hoist"}, Bisect: true, Limit: 1, Output: &said}
	assert.Equal(t, []bool{false, true, false}, []bool{in.Allows("hoist", "k"), in.Allows("fold", "k"), in.Allows("fold", "f")})
	assert.Equal(t, "weft: bisect 1: fold on k runs\nweft: bisect 2: fold on f is skipped\n", said.String())
}
