package compare

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/runtime/cl"
)

func TestProtectedHostMemory(t *testing.T) {
	s := open(t, "kernel void k(global uchar* in, global int* out) { *out += 1 + *in; }")
	page, out := os.Getpagesize(), make([]int32, 1)
	in := must(syscall.Mmap(-1, 0, 2*page, syscall.PROT_READ, syscall.MAP_ANON|syscall.MAP_PRIVATE))
	assert.Contains(t, s.run("k", cl.Global(1), in, out), "agree")
	require.NoError(t, syscall.Mprotect(in[page:], syscall.PROT_NONE))
	assert.Contains(t, s.run("k", cl.Global(1), in, out), "its memory cannot be copied: a part of it cannot be read")
	assert.EqualValues(t, 2, out[0])
	require.NoError(t, syscall.Munmap(in))
}
