package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/internal/coverage"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/runtime/cl"
	"github.com/weftcl/weft/runtime/opencl"
)

// launch runs the kernel, reads its output back into the arguments, and returns the time of each launch.
func (f *runFlags) launch(cmd *cobra.Command, program *clc.Program, c *call) (times []time.Duration, err error) {
	bar := newProgressBar(cmd.ErrOrStderr(), f.repeat)
	ctx, stop := context.WithCancelCause(cmd.Context())
	defer stop(nil)
	output := &printfOutput{Writer: bar.around(cmd.OutOrStdout()), stop: stop}
	observers, err := f.observers(bar)
	if err != nil {
		return nil, err
	}
	device, err := cl.Open(&cl.DeviceOptions{Output: output, Observers: observers})
	if err != nil {
		return nil, err
	}
	clContext, err := cl.NewContext(device)
	if err = errors.Join(err, device.Close()); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, clContext.Close()) }()
	stopBar := bar.start()
	times, err = f.launchIn(ctx, clContext, program, c, bar)
	stopBar()
	err = cmp.Or(output.err, err)
	if !f.check {
		return times, err
	}
	bugs := observers.Session.Findings()
	for _, bug := range bugs {
		cmd.PrintErrf("%v\n\n", bug)
	}
	if err == nil && len(bugs) > 0 {
		err = exitStatus(inspect.ExitStatus)
	}
	return times, err
}

// printfOutput ends the run when a kernel's text cannot be written.
type printfOutput struct {
	io.Writer
	stop context.CancelCauseFunc
	err  error
}

func (o *printfOutput) Write(text []byte) (int, error) {
	size, err := o.Writer.Write(text)
	if err != nil {
		o.err = fmt.Errorf("writing the text of printf: %w", err)
		o.stop(o.err)
	}
	return size, err
}

// observers take the place of those that the environment may ask for, so they count coverage too.
func (f *runFlags) observers(bar *progressBar) (*opencl.Observers, error) {
	recorder, err := coverage.FromEnv()
	if err != nil {
		return nil, fmt.Errorf("WEFT_COVER: %w", err)
	}
	observers := &opencl.Observers{Meter: bar.launchMeter()}
	if f.check || recorder != nil {
		observers.Session = inspect.NewSession(recorder.Cover(inspect.Options{Check: f.check}))
	}
	return observers, nil
}

func (f *runFlags) launchIn(ctx context.Context, clContext *cl.Context, program *clc.Program, c *call, bar *progressBar) (times []time.Duration, err error) {
	loaded, err := clContext.Adopt(program)
	if err != nil {
		return nil, err
	}
	kernel, err := loaded.Kernel(c.kernel.Name)
	if err != nil {
		return nil, err
	}
	queue, err := clContext.NewQueue(nil)
	if err != nil {
		return nil, err
	}
	var t transfers
	for _, a := range c.arguments {
		if err := t.add(clContext, a); err != nil {
			return nil, fmt.Errorf("%s: %w", a.Name, err)
		}
	}
	launch := cl.Launch(kernel, cl.Global(f.global...).Local(f.local...), t.values...)
	for range f.repeat {
		if err := queue.Run(ctx, t.writes...); err != nil {
			return nil, err
		}
		start := time.Now()
		if err := queue.Run(ctx, launch); err != nil {
			return nil, err
		}
		times = append(times, time.Since(start))
		bar.launchEnded()
	}
	return times, queue.Run(ctx, t.reads...)
}

// transfers are the values for a launch, with the commands that go before and after it. The memory is outside
// the Go heap, where a kernel's stray write would do more harm.
type transfers struct {
	values        []any
	writes, reads []cl.Command
}

func (t *transfers) add(clContext *cl.Context, a *argument) error {
	switch {
	case a.data == nil:
		t.values = append(t.values, a.value)
	case a.Pipe:
		return t.addPipe(clContext, a)
	case a.Kind == ir.ArgImage && a.Image != ir.Image1DBuffer:
		image, err := clContext.NewImage(a.image)
		if err != nil {
			return err
		}
		t.pass(a, image, cl.WriteImage(image, image.Bounds(), a.data.Bytes), cl.ReadImage(a.data.Bytes, image, image.Bounds()))
	case a.isMemory():
		buffer, err := cl.NewBuffer[byte](clContext, len(a.data.Bytes))
		var value any = buffer
		if err == nil && a.Kind == ir.ArgImage {
			value, err = cl.ImageOn(buffer, a.image, 0)
		}
		if err != nil {
			return err
		}
		t.pass(a, value, cl.Write(buffer, 0, a.data.Bytes), cl.Read(a.data.Bytes, buffer, 0))
	default:
		t.values = append(t.values, a.data.Bytes)
	}
	return nil
}

func (t *transfers) pass(a *argument, value any, write, read cl.Command) {
	t.values, t.writes = append(t.values, value), append(t.writes, write)
	if a.isOutput() {
		t.reads = append(t.reads, read)
	}
}
