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
	Modes   []kerneltest.Mode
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
	for _, mode := range append([]kerneltest.Mode{kerneltest.Reference}, t.Modes...) {
		m.reset()
		tuned := mode
		tuned.General = p.General
		if _, err = launch.Try(tuned, p.arguments(m)...); err == nil {
			err = m.check()
		}
		if err != nil {
			return mode, err
		}
	}
	return kerneltest.Reference, nil
}
