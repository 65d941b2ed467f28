//go:build linux || windows

package main

// #include "errands.h"
import "C"

import (
	"io"
	"runtime"
	"unsafe"

	"github.com/weftcl/weft/icd/internal/api"
)

// host calls the program that loaded the driver, and writes to its standard output.
type host struct{ stream }

// send has an errand run, and reports whether it succeeded.
func send(kind C.enum_errand_kind, function api.Word, words ...api.Word) bool {
	errand := C.struct_errand{kind: kind, function: C.word(function)}
	for i, w := range words {
		errand.words[i] = C.word(w)
	}
	runErrand(&errand)
	return !bool(errand.failed)
}

// pinned returns the address of a list, which holds until pins is undone.
func pinned[T any](pins *runtime.Pinner, list []T) api.Word {
	start := unsafe.SliceData(list)
	pins.Pin(start)
	return api.Word(uintptr(unsafe.Pointer(start)))
}

func (host) CallWithObject(function, object, userData api.Word) {
	send(C.CALL_WITH_OBJECT, function, object, userData)
}

func (host) CallWithStatus(function, event api.Word, status int32, userData api.Word) {
	send(C.CALL_WITH_STATUS, function, event, api.Word(status), userData)
}

func (host) CallWithText(function api.Word, text string, userData api.Word) {
	var pins runtime.Pinner
	defer pins.Unpin()
	send(C.CALL_WITH_TEXT, function, pinned(&pins, append([]byte(text), 0)), userData)
}

func (host) CallWithBytes(function api.Word, bytes []byte) {
	var pins runtime.Pinner
	defer pins.Unpin()
	send(C.CALL_WITH_BYTES, function, pinned(&pins, bytes))
}

func (host) CallWithPointers(function, queue api.Word, pointers []uintptr, userData api.Word) {
	var pins runtime.Pinner
	defer pins.Unpin()
	send(C.CALL_WITH_POINTERS, function, queue, api.Word(len(pointers)), pinned(&pins, pointers), userData)
}

func (host) FailAtExit(status int) { C.fail_at_exit(C.int(status)) }

// stream is the kind of errand that writes to it.
type stream C.enum_errand_kind

func (s stream) Write(text []byte) (int, error) {
	var pins runtime.Pinner
	defer pins.Unpin()
	if !send(C.enum_errand_kind(s), 0, pinned(&pins, text), api.Word(len(text))) {
		return 0, io.ErrShortWrite
	}
	return len(text), nil
}
