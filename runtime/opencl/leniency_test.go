package opencl

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/khr"
)

// These tests hold the mistakes that docs/applications.md lists as accepted.

func TestInvalidatingMapGoesWithOtherFlags(t *testing.T) {
	f := newFixture(t)
	b := must(f.context.NewBuffer(nil, khr.MEM_COPY_HOST_PTR, 8, pointer(ramp(8))))
	for _, other := range []uint64{khr.MAP_READ, khr.MAP_WRITE} {
		flags := khr.MAP_WRITE_INVALIDATE_REGION | other
		address, _, err := f.queue.MapBuffer(b, flags, 0, 8, blocking)
		require.NoError(t, err)
		assert.Equal(t, ramp(8), hostBytes(address, 8))
		assertCode(t, khr.INVALID_OPERATION, mapError(f.queue.MapBuffer(f.buffer(khr.MEM_HOST_READ_ONLY, 8), flags, 0, 8, blocking)))
	}
}

func TestCopyBetweenABufferAndItsSubBufferMoves(t *testing.T) {
	const size = 2 << 20 // enough for several cores
	f := newFixture(t)
	want := ramp(size)
	b := must(f.context.NewBuffer(nil, khr.MEM_COPY_HOST_PTR, size, pointer(want)))
	sub := must(b.SubBuffer(0, khr.BUFFER_CREATE_TYPE_REGION, &BufferRegion{128, size - 128}))
	must(f.queue.CopyBuffer(b, sub, 1, 0, size-128, blocking))
	copy(want[128:], want[1:])
	must(f.queue.CopyBuffer(sub, b, 0, 5, size-128, blocking))
	copy(want[5:], want[128:])
	assert.Equal(t, want, b.bytes())
}

func TestPitchesThatLeadNowhereAreIgnored(t *testing.T) {
	f := newFixture(t)
	flat := f.image(rgba8, ImageDesc{Type: khr.MEM_OBJECT_IMAGE2D, Width: 2, Height: 2, SlicePitch: 16})
	thin := must(f.context.NewOldImage(0, &rgba8, ImageDesc{Type: khr.MEM_OBJECT_IMAGE3D, Width: 2, Height: 2, Depth: 1}, nil))
	for _, im := range []*Mem{flat, thin} {
		origin, whole, got := &[3]uint64{}, &[3]uint64{2, 2, 1}, make([]byte, 16)
		must(f.queue.WriteImage(im, origin, whole, 8, 1, pointer(ramp(16)), blocking))
		must(f.queue.ReadImage(im, origin, whole, 8, 16, pointer(got), blocking))
		assert.Equal(t, ramp(16), got)
		must(f.queue.ReadImage(im, &[3]uint64{0, 1, 0}, &[3]uint64{2, 1, 1}, 2, 0, pointer(got), blocking))
		assert.Equal(t, ramp(16)[8:], got[:8])
	}
}

func TestLinkedProgramMayBeBuilt(t *testing.T) {
	f := newFixture(t)
	link := func(source string) (*Program, error) {
		object := f.program(source)
		require.NoError(t, object.Compile(nil, "", nil, nil))
		return f.context.Link(nil, "", []*Program{object})
	}
	linked := must(link("kernel void k(global int *out) { *out = 42; }"))
	assertCode(t, khr.INVALID_BUILD_OPTIONS, linked.Build(nil, "-no-such"))
	require.NoError(t, linked.Build(nil, ""))
	out := shared[int32](f, 1)
	require.NoError(t, f.run(must(linked.NewKernel(new("k"))), 1, pointer(out)))
	assert.EqualValues(t, 42, out[0])

	failed, err := link("void absent(void); kernel void k() { absent(); }")
	assertCode(t, khr.LINK_PROGRAM_FAILURE, err)
	assertCode(t, khr.INVALID_OPERATION, failed.Build(nil, ""))
}

func TestBuildByDefaultGivesArgumentNames(t *testing.T) {
	p := newFixture(t).program("kernel void k(int count) {}")
	require.NoError(t, p.BuildByDefault(nil))
	assert.Equal(t, "count", must(must(p.NewKernel(new("k"))).ArgInfo(0, khr.KERNEL_ARG_NAME)))
	assert.Empty(t, must(p.BuildInfo(p.devices[0], khr.PROGRAM_BUILD_OPTIONS)))
}
