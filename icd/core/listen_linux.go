package main

// #include "guest.h"
import "C"

import (
	"bytes"
	"runtime"
	"runtime/cgo"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/weftcl/weft/icd/internal/api"
)

// Listeners are the goroutines that serve the calls that relay_linux.c brings. Each serves the call that it has taken,
// so that no second thread must wake, and first makes sure that another is listening. One that is blocked in a call
// holds no thread, and at most two hold one to listen.

const maxListening = 2

var (
	listening atomic.Int32
	relief    = make(chan struct{}) // the other idle listeners wait here
	listeners sync.Map              // of *listener, by goroutine

	// These hold the calls of the threads that are free to run an errand.
	messengers = make(chan *C.struct_call, C.MAX_MESSENGERS)
	scribe     = make(chan *C.struct_call, 1)
)

type listener struct{ call *C.struct_call }

func init() { addListener() }

func addListener() {
	listening.Add(1)
	select {
	case relief <- struct{}{}:
	default:
		go new(listener).listen()
	}
}

func (l *listener) listen() {
	listeners.Store(goroutine(), l)
	for ended := (*C.struct_call)(nil); ; {
		l.call = C.next_call(ended)
		if listening.Add(-1) == 0 {
			addListener()
		}
		if ended = serve(l.call); !joinListeners() {
			if ended != nil {
				C.end_call(ended)
			}
			ended = nil
			<-relief
		}
	}
}

func joinListeners() bool {
	count := listening.Load()
	return count < maxListening && listening.CompareAndSwap(count, count+1)
}

// serve returns the call if it has ended.
func serve(call *C.struct_call) *C.struct_call {
	switch call.slot {
	case C.SLOT_ERRAND_DONE:
		close(cgo.Handle(call.sender).Value().(chan struct{}))
		return nil
	case C.SLOT_AWAIT_ERRANDS:
		runners(call.arguments[0] != 0) <- call
		return nil
	case C.SLOT_START:
		call.code = C.int32_t(startAsGuest(*(**C.struct_setting)(unsafe.Pointer(&call.arguments))))
	default:
		arguments := (*api.Arguments)((*[C.MAX_ARGUMENTS]api.Word)(unsafe.Pointer(&call.arguments))) // the lengths must agree
		call.code = C.int32_t(api.Call(uint32(call.slot), arguments, (*api.Word)(&call.result)))
	}
	return call
}

func runners(writes bool) chan *C.struct_call {
	if writes {
		return scribe
	}
	return messengers
}

// runErrand goes to the thread whose call has caused it, if there is one, since that may hold a lock that the
// callback takes again.
func runErrand(errand *C.struct_errand) {
	var call *C.struct_call
	if l, ok := listeners.Load(goroutine()); ok {
		call = l.(*listener).call
	} else {
		free := runners(errand.kind == C.WRITE_OUTPUT || errand.kind == C.WRITE_ERROR)
		call = <-free
		defer func() { free <- call }()
	}
	done := make(chan struct{})
	sender := cgo.NewHandle(done)
	defer sender.Delete()
	call.errand, call.sender = *errand, C.uintptr_t(sender)
	C.send_errand(call)
	<-done
	*errand = call.errand
}

// goroutine names the running one, by how its traceback starts: "goroutine 17 [running]".
func goroutine() string {
	var text [32]byte
	name, _, _ := bytes.Cut(text[:runtime.Stack(text[:], false)], []byte(" ["))
	return string(name)
}
