package native

import (
	"os"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/pages"
)

// recordResumption puts itself in the place of abandon and faults. Once resumed, it saves the stack pointer
// and the two ends of the stack in the thread's TEB at RDI.
const recordResumption = "\x49\x8b\x5f\x08" + // mov rbx, [r15+8]
	"\x48\x8d\x05\x06\x00\x00\x00\x49\x89\x47\x08" + // lea rax, [resumed]; mov [r15+8], rax
	undefined +
	"\x48\x89\x27" + // resumed: mov [rdi], rsp
	"\x65\x48\x8b\x04\x25\x08\x00\x00\x00\x48\x89\x47\x08" + // mov rax, gs:[8]; mov [rdi+8], rax
	"\x65\x48\x8b\x04\x25\x10\x00\x00\x00\x48\x89\x47\x10" + // mov rax, gs:[16]; mov [rdi+16], rax
	"\xff\xe3" // jmp rbx

// Wine does not make the check that Control Flow Guard does, so this test makes it.
func TestFaultResumesOnTheThreadsOwnStack(t *testing.T) {
	page, err := pages.Reserve(os.Getpagesize(), pages.Inaccessible)
	require.NoError(t, err)
	defer pages.Release(page)
	require.NoError(t, pages.Protect(page, pages.Writable))

	assert.Equal(t, syscall.SIGILL, fault(t, newThread(t), recordResumption, abi.Address(page)).Signal)
	resumed := (*struct{ sp, stackBase, stackLimit uint64 })(unsafe.Pointer(&page[0]))
	assert.Less(t, resumed.sp, resumed.stackBase)
	assert.Greater(t, resumed.sp, resumed.stackLimit)
}
