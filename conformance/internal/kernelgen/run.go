package kernelgen

import (
	"time"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/inspect"
)

// Trial is a way to run programs. The zero value runs only the reference.
type Trial struct {
	Modes []kerneltest.Mode
	// Rivals is how many to run of the plans that would race the JIT's own. A program's seed decides which.
	Rivals  int
	Timeout time.Duration    // for each launch; if zero, a minute
	Session *inspect.Session // if not nil, it watches every launch
}

// Run returns the first mode that fails, differs from the reference or leaves the ledger out of balance.
// A program that does not build fails on the reference, as does one for which there is ErrNoRoom.
func (t Trial) Run(p *Program) (kerneltest.Mode, error) {
	m, err := p.newMemory()
	if err != nil {
		return kerneltest.Reference, err
	}
	defer m.free()
	built, err := clc.Build([]byte(p.Source()), p.Options())
	if err != nil {
		return kerneltest.Reference, err
	}
	launch := kerneltest.Launch{
		Module: built.Module(), Global: p.Global[:], Local: p.Local[:], Offset: p.Offset[:], Threads: p.Threads,
		Timeout: t.Timeout, Session: t.Session, SystemMemory: p.FarRoute == AsHostAddress || p.FarRoute == AsStoredPointer,
	}
	if p.FarRoute == AsSharedBlock {
		launch.Shared = []*exec.Memory{m.buffers["far"]}
	}
	try := func(mode kerneltest.Mode) error {
		m.reset()
		mode.General = p.General
		if _, err := launch.Try(mode, p.arguments(m)...); err != nil {
			return err
		}
		return m.check()
	}
	modes := append([]kerneltest.Mode{kerneltest.Reference}, t.Modes...)
	for i := 0; i < len(modes); i++ {
		mode := modes[i]
		listsRivals := t.Rivals > 0 && mode == kerneltest.Mode{Engine: exec.JIT}
		if listsRivals {
			mode.Listing = &exec.Listing{}
		}
		if err := try(mode); err != nil {
			return modes[i], err
		}
		if listsRivals {
			modes = append(modes, t.rivalModes(mode.Listing.Rivals, p.Seed)...)
		}
	}
	return kerneltest.Reference, nil
}

func (t Trial) rivalModes(plans []string, seed uint64) (modes []kerneltest.Mode) {
	for i := range uint64(min(t.Rivals, len(plans))) {
		modes = append(modes, kerneltest.Mode{Engine: exec.JIT, Tuning: exec.Tuning{Plan: plans[(seed+i)%uint64(len(plans))]}})
	}
	return modes
}
