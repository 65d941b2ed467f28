package native

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	nop       = "\x1f\x20\x03\xd5"
	ret       = "\xc0\x03\x5f\xd6"
	undefined = "\x00\x00\x00\x00"
	// mov w1, #1; str w1, [x0]; ldr w1, [x26]; cbz w1, #-4; ldr x1, [x26, #8]; br x1
	signalThenPoll = "\x21\x00\x80\x52\x01\x00\x00\xb9\x41\x03\x40\xb9\xe1\xff\xff\x34\x41\x07\x40\xf9\x20\x00\x1f\xd6"
	// nop; ldr x0, [x0]
	load = "\x1f\x20\x03\xd5\x00\x00\x40\xf9" + ret
	// br x0
	jump = "\x00\x00\x1f\xd6"
	// stp x0, x30, [sp, #-16]!; ldr x25, [x26, #16]; blr x25; blr x25; ldp x0, x30, [sp], #16
	callHostTwice = "\xe0\x7b\xbf\xa9\x59\x0b\x40\xf9\x20\x03\x3f\xd6\x20\x03\x3f\xd6\xe0\x7b\xc1\xa8" + ret
	// ldr w0, [x26]
	readFlag = "\x40\x03\x40\xb9" + ret
	// ldr x0, #-8; ldrb w0, [x0]
	loadThroughPrevious = "\xc0\xff\xff\x58\x00\x00\x40\x39" + ret
	// sub sp, sp, x0; str x0, [sp]; ldr x0, [sp]; add sp, sp, x0
	useStack = "\xff\x63\x20\xcb\xe0\x03\x00\xf9\xe0\x03\x40\xf9\xff\x63\x20\x8b" + ret
)

var conventions = map[string]struct {
	code string
	want uint64
}{
	// add x0, x0, x1; add x0, x0, x2; add x0, x0, x3
	"arguments": {"\x00\x00\x01\x8b\x00\x00\x02\x8b\x00\x00\x03\x8b" + ret, 4321},
	// mov x0, sp; and x0, x0, #127
	"stack alignment": {"\xe0\x03\x00\x91\x00\x18\x40\x92" + ret, 0},
	// mrs x0, fpcr
	"floating-point mode": {"\x00\x44\x3b\xd5" + ret, defaultMode},
}

func TestFaultsThatLeaveNoStack(t *testing.T) {
	thread := newThread(t)
	// mov sp, x0; ldr x0, [sp]
	assert.Equal(t, Fault{Offset: 4, Address: 0x40, Signal: syscall.SIGSEGV}, fault(t, thread, "\x1f\x00\x00\x91\xe0\x03\x40\xf9", 0x40))
	// str x0, [sp, #-16]!; b #-4
	assert.True(t, fault(t, thread, "\xe0\x0f\x1f\xf8\xff\xff\xff\x17", 0).StackOverflow)
}
