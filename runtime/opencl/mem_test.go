package opencl

import (
	"encoding/binary"
	"math"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/weftcl/weft/internal/khr"
)

var rgba8 = ImageFormat{khr.RGBA, khr.UNORM_INT8}

func ramp(n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(i)
	}
	return data
}

func TestOverlapIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(low, high uint64) uint64 { return rapid.Uint64Range(low, high).Draw(t, "") }
		var regions [2]region
		owners := map[uint64]int{}
		shared := false
		for i := range regions {
			r := &regions[i]
			r.offset, r.size = draw(0, 40), [3]uint64{draw(1, 3), draw(1, 3), draw(1, 3)}
			r.rowPitch = r.size[0] + draw(0, 6)
			r.slicePitch = r.rowPitch * (r.size[1] + draw(0, 2))
			for n := range r.size[0] * r.rows() {
				x, y, z := n%r.size[0], n/r.size[0]%r.size[1], n/r.size[0]/r.size[1]
				at := r.offset + x + y*r.rowPitch + z*r.slicePitch
				owners[at]++
				shared = shared || owners[at] > 1
			}
		}
		assert.Equal(t, shared, regions[0].overlaps(regions[1]))
	})
}

func TestRectTransfer(t *testing.T) {
	f := newFixture(t)
	b := must(f.context.NewBuffer(nil, khr.MEM_COPY_HOST_PTR, 64, pointer(ramp(64))))
	got := make([]byte, 12)
	must(f.queue.ReadBufferRect(b, Rect{&[3]uint64{1, 2, 1}, 4, 16}, Rect{&[3]uint64{1, 0, 0}, 3, 0}, &[3]uint64{2, 2, 2}, pointer(got), blocking))
	assert.Equal(t, []byte{0, 25, 26, 0, 29, 30, 0, 41, 42, 0, 45, 46}, got)
}

func TestMapReturnsTheHostsOwnMemory(t *testing.T) {
	f := newFixture(t)
	host := ramp(512)
	b := must(f.context.NewBuffer(nil, khr.MEM_USE_HOST_PTR|khr.MEM_READ_ONLY, 512, pointer(host)))
	sub := must(b.SubBuffer(0, khr.BUFFER_CREATE_TYPE_REGION, &BufferRegion{256, 64}))
	assert.Equal(t, uint64(khr.MEM_USE_HOST_PTR|khr.MEM_READ_ONLY), must(sub.Info(khr.MEM_FLAGS)))

	address, _, err := f.queue.MapBuffer(sub, khr.MAP_WRITE, 3, 8, blocking)
	require.NoError(t, err)
	assert.Equal(t, pointer(host[259:]), address)
	assert.Equal(t, uint32(1), must(sub.Info(khr.MEM_MAP_COUNT)))
	assert.Equal(t, uint32(0), must(b.Info(khr.MEM_MAP_COUNT)))
	must(f.queue.Unmap(sub, address, blocking))
	assertCode(t, khr.INVALID_VALUE, errorOf(f.queue.Unmap(sub, address, blocking)))
}

func TestLayersOfA1DArrayAreASlicePitchApart(t *testing.T) {
	f := newFixture(t)
	desc := &ImageDesc{Type: khr.MEM_OBJECT_IMAGE1D_ARRAY, Width: 3, ArraySize: 3, RowPitch: 4, SlicePitch: 8}
	for _, flags := range []uint64{khr.MEM_USE_HOST_PTR, khr.MEM_COPY_HOST_PTR} {
		im := must(f.context.NewImage(nil, flags, &ImageFormat{khr.R, khr.UNORM_INT8}, desc, pointer(ramp(24))))
		got := make([]byte, 7)
		must(f.queue.ReadImage(im, &[3]uint64{1, 1, 0}, &[3]uint64{2, 2, 1}, 0, 5, pointer(got), blocking))
		assert.Equal(t, []byte{9, 10, 0, 0, 0, 17, 18}, got)
	}
}

func TestFillColorBecomesAPixel(t *testing.T) {
	floats := func(c ...float32) unsafe.Pointer { return pointer(c) }
	nan := float32(math.NaN())
	for _, test := range []struct {
		format ImageFormat
		color  unsafe.Pointer
		want   []byte
	}{
		{rgba8, floats(0.5, -1, 2, nan), []byte{128, 0, 255, 0}},
		{ImageFormat{khr.BGRA, khr.SNORM_INT8}, floats(-2, 0.5, 1, 0), []byte{127, 64, 0x81, 0}},
		{ImageFormat{khr.SRGBA, khr.UNORM_INT8}, floats(0.5, 0.001, 9, 0.5), []byte{188, 3, 255, 128}},
		{ImageFormat{khr.A, khr.UNORM_INT16}, floats(0, 0, 0, 1), []byte{255, 255}},
		{ImageFormat{khr.DEPTH, khr.FLOAT}, floats(1), []byte{0, 0, 0x80, 0x3f}},
		{ImageFormat{khr.RG, khr.SIGNED_INT16}, pointer([]int32{-1 << 20, 258}), []byte{0, 0x80, 2, 1}},
		{ImageFormat{khr.RG, khr.UNSIGNED_INT8}, pointer([]uint32{256, 7}), []byte{255, 7}},
	} {
		assert.Equal(t, test.want, must(findFormat(&test.format, khr.MEM_OBJECT_IMAGE2D)).encode(test.color), "%x", test.format)
	}
}

func TestHalfBits(t *testing.T) {
	value := func(bits int) float32 {
		if bits < 0x400 {
			return float32(math.Ldexp(float64(bits), -24))
		}
		return float32(math.Ldexp(float64(0x400|bits&0x3ff), bits>>10-25))
	}
	for bits := range 0x7c00 {
		middle := (value(bits) + value(bits+1)) / 2
		got := [4]uint16{halfBits(value(bits)), halfBits(-math.Nextafter32(middle, 0)), halfBits(middle), halfBits(math.Nextafter32(middle, 1e9))}
		if want := [4]uint16{uint16(bits), uint16(bits | 0x8000), uint16(bits + bits&1), uint16(bits + 1)}; got != want {
			t.Fatalf("around %#x: got %#x, want %#x", bits, got, want)
		}
	}
	assert.EqualValues(t, 0x7c00, halfBits(float32(math.Inf(1))))
	assert.EqualValues(t, 0x7e00, halfBits(float32(math.NaN())))
}

func TestNativeKernelSeesACopyWithAddresses(t *testing.T) {
	f := newFixture(t)
	b, args := f.buffer(0, 4), ramp(16)
	var seen []byte
	must(f.queue.NativeKernel(func(copied []byte) { seen = copied }, args, []*Mem{b}, []uintptr{uintptr(pointer(args[8:]))}, blocking))
	assert.Equal(t, append(appendPointers(ramp(8), uintptr(pointer(b.bytes()))), ramp(16)[8+pointerSize:]...), seen)
	assert.Equal(t, ramp(16), args)
}

func TestManyLiveBuffers(t *testing.T) {
	f := newFixture(t)
	buffers := make([]*Mem, 200_000)
	for i := range buffers {
		buffers[i] = must(f.context.NewBuffer(nil, khr.MEM_COPY_HOST_PTR, 4, pointer([]uint32{uint32(i)})))
	}
	for i, b := range buffers {
		if got := binary.NativeEndian.Uint32(b.bytes()); got != uint32(i) || Release(b) != nil {
			t.Fatalf("buffer %d holds %d, or cannot be released", i, got)
		}
	}
}
