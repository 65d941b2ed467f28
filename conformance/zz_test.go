package conformance

import (
	"errors"
	"strings"
	"testing"
	"os"
	"time"

	"github.com/weftcl/weft/conformance/internal/kernelgen"
)

func TestZZ(t *testing.T) {
	n, failures := 0, 0
	for seed := *firstSeed; n < int(*programs) && failures < 2; seed++ {
		p := kernelgen.Generate(seed)
		s := p.Source()
		ok := false
		for _, w := range strings.Split(os.Getenv("W"), ",") {
			ok = ok || strings.Contains(s, w)
		}
		if !ok || p.FarBytes > 0 {
			continue
		}
		n++
		if mode, err := (kernelgen.Trial{Modes: modesFor(seed), Rivals: *rivalsEach, Timeout: 20 * time.Second}).Run(p); err != nil && !errors.Is(err, kernelgen.ErrNoRoom) {
			failures++
			t.Errorf("seed %d, %v: %.300v", seed, mode, err.Error())
			e := explain(p)
			t.Log(e[:min(len(e), 400)], p.Source())
		}
	}
}
