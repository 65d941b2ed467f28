package cltest

import (
	"errors"
	"sync"
	"testing"

	"github.com/weftcl/weft/internal/coverage"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/runtime/cl"
	"github.com/weftcl/weft/runtime/opencl"
)

// NewContext returns a context for testing Go code that uses package cl itself. Its kernels are checked, and
// their bugs are errors of the test when it ends. The code under test chooses its own build options and deadlines.
func NewContext(t testing.TB, options ...Option) *cl.Context {
	t.Helper()
	return newRig(t, options).context
}

// rig is a context that lives as long as a test.
type rig struct {
	settings
	context  *cl.Context
	recorder *coverage.Recorder // nil unless coverage is wanted
}

func newRig(t testing.TB, options []Option) *rig {
	t.Helper()
	_, isBenchmark := t.(*testing.B)
	r := &rig{settings: settings{constants: map[uint32]any{}, check: !isBenchmark, timeout: defaultTimeout}}
	for _, apply := range options {
		apply(&r.settings)
	}
	var err error
	if !isBenchmark {
		if r.recorder, err = coverage.FromEnv(); err != nil {
			t.Fatal(err)
		}
	}
	output, session := &testOutput{t: t}, r.newSession()
	device, err := cl.Open(&cl.DeviceOptions{Output: output, Limits: r.limits, Observers: &opencl.Observers{Session: session}})
	if err == nil {
		r.context, err = cl.NewContext(device)
		err = errors.Join(err, device.Close()) // the context holds it
	}
	if err != nil {
		t.Fatal(explain(err))
	}
	t.Cleanup(func() {
		t.Helper()
		output.close()
		bugs, err := r.conclude(session)
		for _, bug := range bugs {
			t.Errorf("\n%v", bug)
		}
		if err := errors.Join(err, r.context.Close()); err != nil {
			t.Error(err)
		}
	})
	return r
}

// newSession returns nil if there is nothing to watch, so that kernels are compiled.
func (r *rig) newSession() *inspect.Session {
	if !r.check && r.seed == 0 && r.recorder == nil {
		return nil
	}
	return inspect.NewSession(inspect.Options{Check: r.check, Seed: r.seed, Cover: r.recorder != nil})
}

// conclude records the coverage of a session, which may be nil, and returns its findings.
func (r *rig) conclude(session *inspect.Session) (bugs []inspect.Finding, err error) {
	if session == nil {
		return nil, nil
	}
	if r.recorder != nil {
		err = r.recorder.Record(session.TakeProfiles())
	}
	return session.TakeFindings(), err
}

// testOutput logs the text of printf, until the test has ended and logging would panic.
type testOutput struct {
	mu sync.Mutex
	t  testing.TB
}

func (o *testOutput) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.t == nil {
		return len(text), nil
	}
	return o.t.Output().Write(text)
}

func (o *testOutput) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.t = nil
}
