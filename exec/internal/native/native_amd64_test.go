//go:build linux || windows

package native

import (
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
)

const (
	nop       = "\x90"
	ret       = "\xc3"
	undefined = "\x0f\x0b"
	// mov dword [rdi], 1; loop: cmp dword [r15], 0; je loop; jmp [r15+8]
	signalThenPoll = "\xc7\x07\x01\x00\x00\x00" + "\x41\x83\x3f\x00" + "\x74\xfa" + "\x41\xff\x67\x08"
	// nop; mov rax, [rdi]
	load = nop + "\x48\x8b\x07" + ret
	// push rdi
	jump = "\x57" + ret
	// push rdi; call [r15+16]; call [r15+16]; pop rax
	callHostTwice = "\x57\x41\xff\x57\x10\x41\xff\x57\x10\x58" + ret
	// mov eax, [r15]
	readFlag = "\x41\x8b\x07" + ret
	// mov rax, [rip-15]; movzx eax, byte [rax]
	loadThroughPrevious = "\x48\x8b\x05\xf1\xff\xff\xff\x0f\xb6\x00" + ret
	// sub rsp, rdi; mov [rsp], rdi; mov rax, [rsp]; add rsp, rdi
	useStack = "\x48\x29\xfc\x48\x89\x3c\x24\x48\x8b\x04\x24\x48\x01\xfc" + ret
)

var conventions = map[string]struct {
	code string
	want uint64
}{
	// lea rax, [rdi+rsi]; add rax, rdx; add rax, rcx
	"arguments": {"\x48\x8d\x04\x37\x48\x01\xd0\x48\x01\xc8" + ret, 4321},
	// lea rax, [rsp+8]; and eax, 127
	"stack alignment": {"\x48\x8d\x44\x24\x08\x83\xe0\x7f" + ret, 0},
	// stmxcsr [rsp-8]; mov eax, [rsp-8]
	"floating-point mode": {"\x0f\xae\x5c\x24\xf8\x8b\x44\x24\xf8" + ret, defaultMode},
	// xor ebp, ebp; xor ebx, ebx; xor r14d, r14d; vpcmpeqd ymm15, ymm15, ymm15; mov eax, 7
	"registers that Go reserves": {"\x31\xed\x31\xdb\x45\x31\xf6\xc4\x41\x05\x76\xff\xb8\x07\x00\x00\x00" + ret, 7},
}

func TestEveryFeatureOfTheTableIsProbed(t *testing.T) {
	for feature := range x86.Needs(true).All() {
		assert.Contains(t, probeFeatures(), feature)
	}
}

func TestFaultsOfThisProcessor(t *testing.T) {
	thread := newThread(t)
	assert.Equal(t, syscall.SIGSEGV, fault(t, thread, load, 1<<62).Signal, "non-canonical")
	assert.Equal(t, syscall.SIGFPE, fault(t, thread, "\xf7\xf7", 0).Signal, "div edi")
}

func TestFaultsThatLeaveNoStack(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows delivers an exception on the stack that caused it")
	}
	thread := newThread(t)
	assert.Equal(t, Fault{Offset: 3, Address: 0x40, Signal: syscall.SIGSEGV}, fault(t, thread, "\x48\x89\xfc"+ret, 0x40), "mov rsp, rdi")
	assert.True(t, fault(t, thread, "\xe8\xfb\xff\xff\xff", 0).StackOverflow, "call to itself")
}
