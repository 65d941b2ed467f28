// Package kerneltest runs kernels for Weft's own tests, and compares the engines bit for bit.
//
// An argument is a slice of numbers, which is a buffer; an exec.Arg; or any other value of fixed size.
package kerneltest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/pass"
)

// Mode is a way to run a kernel.
type Mode struct {
	Engine exec.Engine
	// Baseline keeps to the oldest instruction set that the JIT has for this architecture.
	Baseline bool
	// Featureless keeps from the optional features of the processor's own instruction set.
	Featureless bool
	exec.Tuning
	// Instruments, if not nil, take the place of those that verify every pass.
	Instruments *pass.Instruments
	// Listing, if not nil, gets what the launch compiles.
	Listing *exec.Listing
}

// Targets names those for which the vectorizer can plan on any machine.
var Targets = []string{"avx2", "avx512", "neon"}

// Reference interprets the unoptimized IR.
var Reference = Mode{Engine: exec.Interpreter}

func (m Mode) String() string {
	switch {
	case m.Plan != "":
		return fmt.Sprintf("jit by the plan %q", m.Plan)
	case m.Target != "":
		return "vectorized-for-" + m.Target
	case m.Stage == exec.Optimized:
		return "optimized"
	case m.Stage == exec.Vectorized:
		return fmt.Sprint("vectorized-", m.Width)
	case m.Baseline:
		return fmt.Sprint("baseline-jit-", m.Width)
	case m.Featureless:
		return fmt.Sprint("featureless-jit-", m.Width)
	case m.Engine == exec.JIT:
		return fmt.Sprint("jit-", m.Width)
	}
	return "reference"
}

// Modes returns every mode but the reference, in the order of the compiler's stages, so that the first
// to fail points at the stage at fault. Width 0 is the cost model's choice.
func Modes() []Mode {
	modes, widths := []Mode{{Engine: exec.Interpreter, Tuning: exec.Tuning{Stage: exec.Optimized}}}, []int{1, 4, 8, 16, 32, 64, 0}
	for _, width := range widths {
		modes = append(modes, Mode{Engine: exec.Interpreter, Tuning: exec.Tuning{Stage: exec.Vectorized, Width: width}})
	}
	for _, target := range Targets {
		modes = append(modes, Mode{Engine: exec.Interpreter, Tuning: exec.Tuning{Stage: exec.Vectorized, Target: target}})
	}
	for _, width := range widths {
		modes = append(modes, Mode{Engine: exec.JIT, Tuning: exec.Tuning{Width: width}})
	}
	for _, width := range []int{16, 0} {
		modes = append(modes, Mode{Engine: exec.JIT, Baseline: true, Tuning: exec.Tuning{Width: width}})
	}
	return append(modes, Mode{Engine: exec.JIT, Featureless: true})
}

// Launch is a kernel and its range.
type Launch struct {
	Module *ir.Module
	Kernel string // if empty, the module's first
	// Global gives the number of dimensions. The other two may be nil.
	Global, Local, Offset []uint64
	Session               *inspect.Session // if not nil, it watches the launch
	Threads               int              // if zero, one for each core
	Timeout               time.Duration    // if zero, a minute
	// Shared and SystemMemory are as in exec.Launch.
	Shared       []*exec.Memory
	SystemMemory bool
}

// Try runs the launch, writes the buffers back to their slices, and returns what the kernel printed.
func (l Launch) Try(mode Mode, args ...any) (printed string, err error) {
	instruments := cmp.Or(mode.Instruments, &pass.Instruments{Verify: true})
	executor := exec.New(exec.Config{
		Engine: mode.Engine, Baseline: mode.Baseline, Featureless: mode.Featureless, Threads: l.Threads, Instruments: instruments,
		CacheBytes: func() uint64 { return 256 }, // so that small launches write past it too
	})
	defer executor.Close()
	program := executor.Load(l.Module)
	defer program.Close()
	if l.Kernel == "" {
		l.Kernel = l.Module.Kernels()[0].Name
	}
	var output strings.Builder
	launch := exec.Launch{Dims: len(l.Global), Output: &output, Enqueue: exec.Enqueue{DefaultQueue: 1, ErrorCodes: true}}
	launch.Shared, launch.SystemMemory = l.Shared, l.SystemMemory
	launch.Tuning, launch.Inspection = mode.Tuning, l.Session.NewLaunch()
	copy(launch.Global[:], l.Global)
	copy(launch.Local[:], l.Local)
	copy(launch.Offset[:], l.Offset)
	for _, arg := range args {
		converted, finish, err := convert(arg)
		if err != nil {
			return "", err
		}
		defer finish()
		launch.Args = append(launch.Args, converted)
	}
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(l.Timeout, time.Minute))
	defer cancel()
	kernel := program.Kernel(l.Kernel)
	if mode.Listing != nil {
		listing, err := kernel.Listing(&launch)
		if err != nil {
			return "", err
		}
		*mode.Listing = *listing
	}
	err = kernel.Run(ctx, &launch)
	return output.String(), err
}

func isBuffer(arg any) bool { return reflect.TypeOf(arg).Kind() == reflect.Slice }

// bytesOf returns the memory of a slice.
func bytesOf(slice any) []byte {
	v := reflect.ValueOf(slice)
	return unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size()))
}

func convert(arg any) (converted exec.Arg, finish func(), err error) {
	if ready, ok := arg.(exec.Arg); ok {
		return ready, func() {}, nil
	}
	if !isBuffer(arg) {
		value, err := binary.Append(nil, binary.LittleEndian, arg)
		return exec.ValueArg(value), func() {}, err
	}
	host := bytesOf(arg)
	memory, err := exec.Allocate(int64(len(host)))
	if err != nil {
		return exec.Arg{}, nil, err
	}
	copy(memory.Bytes(), host)
	return exec.BufferArg(memory), func() {
		copy(host, memory.Bytes())
		memory.Free()
	}, nil
}

// Run is Try on the reference, and fails the test on an error.
func (l Launch) Run(t testing.TB, args ...any) (printed string) {
	t.Helper()
	printed, err := l.Try(Reference, args...)
	require.NoError(t, err)
	return printed
}

// Compare is Run, but also fails the test unless every mode gives the same buffers and prints the same
// lines in any order. In slices of floats, any NaN equals any other.
func (l Launch) Compare(t testing.TB, args ...any) (printed string) {
	t.Helper()
	initial := clone(args)
	printed = l.Run(t, args...)
	for _, mode := range Modes() {
		results := clone(initial)
		text, err := l.Try(mode, results...)
		require.NoError(t, err, mode)
		require.Equal(t, slices.Sorted(strings.Lines(printed)), slices.Sorted(strings.Lines(text)), mode)
		for i, want := range args {
			if isBuffer(want) {
				require.NoError(t, difference(reflect.ValueOf(want), reflect.ValueOf(results[i])), "%v, argument %d", mode, i)
			}
		}
	}
	return printed
}

func clone(args []any) []any {
	clones := slices.Clone(args)
	for i, arg := range args {
		if isBuffer(arg) {
			v := reflect.ValueOf(arg)
			clones[i] = reflect.MakeSlice(v.Type(), v.Len(), v.Len()).Interface()
			copy(bytesOf(clones[i]), bytesOf(arg))
		}
	}
	return clones
}

func difference(want, got reflect.Value) error {
	a, b, size := bytesOf(want.Interface()), bytesOf(got.Interface()), int(want.Type().Elem().Size())
	isNaN := func(v reflect.Value) bool { return v.CanFloat() && math.IsNaN(v.Float()) }
	for i := range want.Len() {
		if !bytes.Equal(a[i*size:][:size], b[i*size:][:size]) && (!isNaN(want.Index(i)) || !isNaN(got.Index(i))) {
			return fmt.Errorf("element %d is %v, but the reference has %v", i, got.Index(i), want.Index(i))
		}
	}
	return nil
}
