//go:build linux && (amd64 || arm64)

package main

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// figures are one driver's measurements, by name. Less is better in all.
type figures map[string]float64

const (
	runTime      = "run, ms"
	meanRunTime  = "mean run, ms"
	buildTime    = "build, ms"
	firstResult  = "First OpenCL call to the end of a one-line kernel, ms"
	waitedLaunch = "A tiny launch, waited for, µs"
	queuedLaunch = "A tiny launch in a batch of 500, µs"
	peakMemory   = "Peak memory in that test, MB"
)

// timedMilliseconds is how long a kernel is launched again and again.
const timedMilliseconds = 250

func measureInThisProcess(_ *cobra.Command, args []string) error {
	runtime.LockOSThread()
	h, err := loadHost()
	if err != nil {
		return err
	}
	var measured figures
	if len(args) >= 2 {
		measured, err = h.timeKernel(args[0], args[1], args[2:]...)
	} else {
		measured, err = h.timeLatency()
	}
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(measured)
}

func milliseconds(work func()) float64 {
	begun := time.Now()
	work()
	return float64(time.Since(begun)) / float64(time.Millisecond)
}

func (h *host) launch(kernel uintptr, global, local []uintptr) {
	h.enqueue(kernel, global, local)
	h.finish()
}

// timeKernel measures one file, or the module made of it. The first process to get this far leaves its results as the reference.
func (h *host) timeKernel(path, results string, module ...string) (figures, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	launch, err := parseHeader(string(source))
	if err != nil {
		return nil, err
	}
	if len(module) > 0 {
		if source, err = os.ReadFile(module[0]); err != nil {
			return nil, err
		}
	}
	h.open()
	var kernel uintptr
	build := milliseconds(func() { kernel = h.build(source) })
	objects := make([]uintptr, len(launch.args))
	for i, arg := range launch.args {
		objects[i] = h.bind(kernel, i, arg)
	}
	// One work-group counts the code generation that waits for a launch.
	group := launch.local
	if group == nil {
		group = slices.Repeat([]uintptr{8}, len(launch.global))
	}
	build += milliseconds(func() { h.launch(kernel, group, launch.local) })

	for i, arg := range launch.args {
		if arg.kind == "buffer" {
			h.write(objects[i], arg.data)
		}
	}
	whole := func() { h.launch(kernel, launch.global, launch.local) }
	run := milliseconds(whole)
	for i, arg := range launch.args {
		if arg.kind == "buffer" {
			if err := h.verify(launch, arg, objects[i], fmt.Sprint(results, i)); err != nil {
				return nil, fmt.Errorf("argument %d: %w", i, err)
			}
		}
	}
	var total, launches float64
	for ; total < timedMilliseconds; launches++ {
		took := milliseconds(whole)
		run, total = min(run, took), total+took
	}
	return figures{runTime: run, meanRunTime: total / launches, buildTime: build}, h.err
}

func (h *host) verify(launch *header, arg argument, buffer uintptr, reference string) error {
	got := h.read(buffer, len(arg.data))
	want, err := os.ReadFile(reference)
	switch {
	case h.err != nil:
		return h.err
	case errors.Is(err, fs.ErrNotExist):
		return os.WriteFile(reference, got, 0o600)
	case err != nil:
		return err
	}
	return launch.check(arg.elem, got, want)
}

func (h *host) timeLatency() (figures, error) {
	const rounds, launches = 10, 500
	var kernel, counter uintptr
	one := []uintptr{1}
	first := milliseconds(func() {
		h.open()
		kernel = h.build([]byte("kernel void run(global int *p) { *p += 1; }"))
		counter = h.bind(kernel, 0, argument{kind: "buffer", data: make([]byte, 4)})
		h.launch(kernel, one, one)
	})
	each := func(launch func(kernel uintptr, global, local []uintptr)) float64 {
		best := math.Inf(1)
		for range rounds {
			best = min(best, milliseconds(func() {
				for range launches {
					launch(kernel, one, one)
				}
				h.finish()
			}))
		}
		return best * 1000 / launches
	}
	measured := figures{firstResult: first, waitedLaunch: each(h.launch), queuedLaunch: each(h.enqueue)}
	if count := binary.NativeEndian.Uint32(h.read(counter, 4)); h.err == nil && count != 1+2*rounds*launches {
		return nil, fmt.Errorf("the kernel ran %d times, not %d", count, 1+2*rounds*launches)
	}
	var usage syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	measured[peakMemory] = float64(usage.Maxrss) / 1024
	return measured, errors.Join(h.err, err)
}
