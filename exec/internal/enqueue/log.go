// Package enqueue is the host's half of device-side enqueue. The built-ins only write records to a log;
// when a kernel has ended, a Schedule reads them, and says which command runs next.
//
// The log is a header, a table of events, and the records, all in words of 64 bits. A record is its kind
// with its number of operands above that, an event or 0, and the operands.
package enqueue

import (
	"unsafe"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/internal/feature"
)

// The kinds of record, with their operands. A list starts with its length.
const (
	recordKernel    = 'k' // a list of events, the child, a list of (offset, global, local), a list of local sizes, what is captured
	recordMarker    = 'm' // a list of events
	recordUserEvent = 'u'
	recordStatus    = 's' // the status
	recordRelease   = 'r' // of the last reference
	recordProfile   = 'p' // the address for the times
)

// The words of the header, as in __weft_log.
const (
	defaultQueue = iota
	uniformGroups
	errorCodes
	maxGroup
	maxLocal
	maxEvents
	maxQueued
	maxWords
	queued         // the words of the commands that have not begun
	used           // the words of the records
	eventsTaken    // by the running kernel: first the recycled ones, from the top, and then new ones
	eventsRecycled // the height of a stack
	eventsUsed     // since the log was begun
	headerWords
)

// The words of an event, as in __weft_event.
const (
	eventEnd      = iota // nanoseconds from its start
	eventComplete        // likewise
	eventState           // the references, and above them whether the times are set
	eventRecycled        // a place in the stack, which is unrelated to this event
	eventWords
)

const (
	word         = 8
	firstRecord  = headerWords + feature.MaxDeviceEvents*eventWords
	commandWords = feature.DeviceQueueSize / word
	// recordWords leaves room for the calls on events, which have no way to fail.
	recordWords = commandWords * 3 / 2

	// LogSize is the bytes that a launch needs at abi.Header.EnqueueLog.
	LogSize = (firstRecord + recordWords) * word
)

type words []byte

func (w words) get(i uint64) uint64 { return abi.Decode(w[i*word:], word) }
func (w words) set(i, value uint64) { abi.Encode(w[i*word:], word, value) }

// next consumes a word.
func (w *words) next() uint64 { return w.take(1).get(0) }

// take consumes n words.
func (w *words) take(n uint64) (taken words) {
	taken, *w = (*w)[:n*word], (*w)[n*word:]
	return taken
}

// event returns the entry of an event in a log's table.
func (w words) event(id uint64) words { return w[(headerWords+(id-1)*eventWords)*word:] }

// wordsAt returns memory that a kernel has pointed to.
func wordsAt(address uint64, n int) words {
	pointer := uintptr(address)
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&pointer)), n*word)
}

// Settings are what the built-ins need to know of a launch.
type Settings struct {
	DefaultQueue              uint64
	UniformGroups, ErrorCodes bool
}

func (s Settings) writeHeader(log words) {
	for i, value := range [headerWords]uint64{
		defaultQueue: s.DefaultQueue, maxGroup: feature.MaxWorkGroupSize, maxLocal: feature.LocalMemorySize,
		maxEvents: feature.MaxDeviceEvents, maxQueued: commandWords, maxWords: recordWords,
	} {
		log.set(uint64(i), value)
	}
	if s.UniformGroups {
		log.set(uniformGroups, 1)
	}
	if s.ErrorCodes {
		log.set(errorCodes, 1)
	}
}
