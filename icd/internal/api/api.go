// Package api turns the words of a C call into a call of package opencl, and its results back. It holds no
// rule of OpenCL.
//
// entry_points.gen.go decodes each call by the types and names in Khronos's headers, and passes it to the
// function of the same name here, which takes and returns ordinary Go values.
package api

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"sync"
	"unsafe"

	"github.com/weftcl/weft/icd/internal/collector"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/internal/process"
	"github.com/weftcl/weft/runtime/opencl"
)

// Word is an integer, a pointer or a handle of C, as an argument or a result. In the host's memory, pointers,
// handles, size_t and intptr_t are uintptr.
type Word uint64

// Arguments are those of one call. Only as many as the call takes may be read.
type Arguments [maxArguments]Word

// Host calls the C functions of the program that loaded the driver, and takes the text of printf.
type Host interface {
	CallWithObject(function, object, userData Word)
	CallWithStatus(function, event Word, status int32, userData Word)
	CallWithText(function Word, text string, userData Word)
	CallWithBytes(function Word, bytes []byte)
	CallWithPointers(function, queue Word, pointers []uintptr, userData Word)
	// FailAtExit makes the process end with a status, unless it ends with a failure of its own.
	FailAtExit(status int)
	io.Writer
}

type entryPoint struct {
	name string
	call func(*Arguments) (Word, error)
}

// allocates reports whether the call may leave more memory in use than it found.
func (e *entryPoint) allocates() bool {
	return strings.HasPrefix(e.name, "clCreate") || strings.HasPrefix(e.name, "clEnqueue")
}

var (
	host     Host
	platform *opencl.Platform
)

// Start opens the platform, whose handle and whose device's handle the front has made. handleMemory is
// HandleMemory bytes outside the Go heap, which are never given back. The error names a wrong variable.
func Start(h Host, platformHandle, deviceHandle unsafe.Pointer, handleMemory []byte, facts opencl.Facts) error {
	config, err := opencl.ConfigFromEnv()
	if err != nil {
		return errors.Unwrap(err)
	}
	config.Adopt(facts)
	collector.Tune()
	config.Output = h
	if session := config.Session; session != nil && session.Check {
		report, fail := session.Report, sync.OnceFunc(func() { h.FailAtExit(inspect.ExitStatus) })
		session.Report = func(f inspect.Finding, isNew bool) {
			report(f, isNew)
			fail()
		}
	}
	host, platform = h, opencl.NewPlatform(config)
	handles.open(handleMemory, platformHandle, deviceHandle)
	return nil
}

// Call runs the entry point in a slot of the dispatch table, and returns its error code.
func Call(slot uint32, a *Arguments, result *Word) (code int32) {
	entry := &entryPoints[slot]
	defer func() {
		if r := recover(); r != nil {
			code = report(entry, a, fmt.Errorf("the call panicked: %v", r))
		}
	}()
	debug.SetPanicOnFault(true) // for a bad pointer from the host
	collector.NoteCall()
	if process.HeapIsFull != nil && entry.allocates() && process.HeapIsFull() {
		return report(entry, a, process.ErrOutOfMemory)
	}
	var err error
	if *result, err = entry.call(a); err != nil {
		return report(entry, a, err)
	}
	return khr.SUCCESS
}

func report(entry *entryPoint, a *Arguments, err error) int32 {
	return opencl.Report(entry.name, handles.lookup(a[0]), err).Code
}
