// Package cltest tests OpenCL kernels under go test, with no device, driver or cgo.
//
//	func TestSaxpy(t *testing.T) {
//		p := cltest.BuildFile(t, "saxpy.cl")
//		x, y := []float32{1, 2, 3}, []float32{10, 20, 30}
//		p.Run(t, "saxpy", cltest.Global(3), 2, x, y)
//		cltest.Equal(t, y, []float32{12, 24, 36})
//	}
//
// Kernels run under the checker, so an access out of bounds, a data race, a divergent barrier or the use of
// an uninitialized value fails the test and names the line, even if the results are right. In a benchmark
// they run at full speed instead. Everything is freed when the test ends, and tests may be parallel.
//
// If the environment variable WEFT_COVER names a file, the lines and branches that kernels run are added to
// it as LCOV. `weft cover` shows them.
package cltest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/runtime/cl"
	"github.com/weftcl/weft/runtime/opencl"
)

// Global is [cl.Global]: the range of a launch. Global(1024).Local(64) also gives the size of its work-groups.
func Global(sizes ...int) cl.Range { return cl.Global(sizes...) }

// Local is [cl.Local]: Local[float32](64) is the argument for a pointer to 64 floats of local memory.
type Local[T any] = cl.Local[T]

// Program is a built program. Subtests may share it, even parallel ones.
type Program struct {
	*rig
	program *cl.Program
}

// Context returns the program's context, in which to make buffers, images and pipes for its kernels.
func (p *Program) Context() *cl.Context { return p.context }

// Run launches a kernel and waits for it. The arguments are those of [cl.Launch]: the kernel reads and
// writes slices in place.
//
// Each bug that the checker finds is an error of the test. A wrong argument, or a kernel that does not end
// in time, stops the test.
func (p *Program) Run(t testing.TB, kernel string, r cl.Range, args ...any) {
	t.Helper()
	k, err := p.program.Kernel(kernel)
	if err != nil {
		t.Fatal(explain(err))
	}
	p.Do(t, cl.Launch(k, r, args...))
}

// Do is [Program.Run] for any commands, such as those that fill and read a buffer or an image.
func (p *Program) Do(t testing.TB, commands ...cl.Command) {
	t.Helper()
	bugs, err := p.perform(t, commands...)
	for _, bug := range bugs {
		t.Errorf("\n%v", bug)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Try is [Program.Run] for a launch that is meant to go wrong. It returns all that Run would report.
func (p *Program) Try(t testing.TB, kernel string, r cl.Range, args ...any) error {
	k, err := p.program.Kernel(kernel)
	if err != nil {
		return explain(err)
	}
	bugs, err := p.perform(t, cl.Launch(k, r, args...))
	var all []error
	for _, bug := range bugs {
		all = append(all, errors.New(bug.String()))
	}
	return errors.Join(append(all, err)...)
}

// perform has a queue and a session of its own, so that it neither waits for other tests nor hears of their bugs.
func (p *Program) perform(t testing.TB, commands ...cl.Command) ([]inspect.Finding, error) {
	session := p.newSession()
	queue, err := p.context.NewQueue(&cl.QueueOptions{Observers: &opencl.Observers{Session: session}})
	if err != nil {
		return nil, explain(err)
	}
	ctx, cancel := p.deadline(t)
	defer cancel()
	err = explain(queue.Run(ctx, commands...))
	bugs, coverErr := p.conclude(session)
	return bugs, errors.Join(err, coverErr, queue.Close())
}

// deadline ends a launch before go test's own timeout would end the process, which says nothing of the kernel.
func (p *Program) deadline(t testing.TB) (context.Context, context.CancelFunc) {
	limit := overdue{p.timeout, "cltest.Timeout"}
	if test, ok := t.(*testing.T); ok {
		if end, ok := test.Deadline(); ok {
			if left := time.Until(end) * 9 / 10; left < limit.after {
				limit = overdue{left, "go test -timeout"}
			}
		}
	}
	return context.WithTimeoutCause(context.Background(), limit.after, limit)
}

// overdue is why a kernel was stopped.
type overdue struct {
	after   time.Duration
	setting string
}

func (o overdue) Error() string {
	return fmt.Sprintf("it had not ended after %v (%s sets the limit)", o.after.Round(time.Millisecond), o.setting)
}

func (overdue) Unwrap() error { return context.DeadlineExceeded }

// explanation is an error of package cl without the names from C, which the test never used.
type explanation struct{ cause *cl.Error }

func explain(err error) error {
	if cause, ok := errors.AsType[*cl.Error](err); ok {
		return explanation{cause}
	}
	return err
}

func (e explanation) Error() string {
	if log, ok := errors.AsType[*clc.Error](e.cause); ok {
		return "the build failed:\n" + strings.TrimSpace(log.Error())
	}
	return e.cause.Reason.Error()
}

func (e explanation) Unwrap() error { return e.cause }
