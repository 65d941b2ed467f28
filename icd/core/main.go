//go:build linux || windows

// Command core is built as libweft-core.so or weft-core.dll, which only the driver's front loads.
package main

// #include "host.h"
import "C"

import (
	"fmt"
	"io"
	"os"
	"unsafe"

	"github.com/weftcl/weft/icd/internal/api"
	"github.com/weftcl/weft/internal/cores"
	"github.com/weftcl/weft/internal/debugging"
	"github.com/weftcl/weft/internal/khr"
)

func main() {}

//export weft_start
func weft_start(platform, device unsafe.Pointer) int32 {
	adoptEnvironment()
	api.TuneCollector()
	cores.KeepSpareProcessor()
	debugging.SayAtExit = sayAtExit
	handles, err := reserve(api.HandleMemory)
	if err != nil {
		fmt.Fprintln(os.Stderr, "weft: reserving memory for handles:", err)
		return khr.OUT_OF_HOST_MEMORY
	}
	if err := api.Start(host{}, platform, device, handles); err != nil {
		fmt.Fprintln(os.Stderr, "weft:", err)
		return khr.INVALID_VALUE
	}
	return khr.SUCCESS
}

//export weft_attach
func weft_attach() { api.Attach() }

//export weft_call
func weft_call(slot uint32, arguments, result unsafe.Pointer) int32 {
	return api.Call(slot, (*api.Arguments)(arguments), (*api.Word)(result))
}

func sayAtExit(text string) {
	terminated := append([]byte(text), 0)
	C.say_at_exit((*C.char)(unsafe.Pointer(&terminated[0])))
}

// host calls the program that loaded the driver.
type host struct{}

func (host) CallWithObject(function, object, userData api.Word) {
	C.call_with_object(C.word(function), C.word(object), C.word(userData))
}

func (host) CallWithStatus(function, event api.Word, status int32, userData api.Word) {
	C.call_with_status(C.word(function), C.word(event), C.int32_t(status), C.word(userData))
}

func (host) CallWithText(function api.Word, text string, userData api.Word) {
	terminated := append([]byte(text), 0)
	C.call_with_text(C.word(function), (*C.char)(unsafe.Pointer(&terminated[0])), C.word(userData))
}

func (host) CallWithBytes(function api.Word, bytes []byte) {
	C.call_with_bytes(C.word(function), unsafe.Pointer(unsafe.SliceData(bytes)))
}

func (host) CallWithPointers(function, queue api.Word, pointers []api.Word, userData api.Word) {
	C.call_with_pointers(C.word(function), C.word(queue), C.uint32_t(len(pointers)), unsafe.Pointer(unsafe.SliceData(pointers)), C.word(userData))
}

func (host) FailAtExit(status int) { C.fail_at_exit(C.int(status)) }

func (host) Write(text []byte) (int, error) {
	if !C.print_text(unsafe.Pointer(unsafe.SliceData(text)), C.size_t(len(text))) {
		return 0, io.ErrShortWrite
	}
	return len(text), nil
}
