package opencl

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/khr"
)

// inspect puts a fixture under a session, before anything is made in it.
func (f *fixture) inspect(session *inspect.Session) {
	f.platform.config.Session, f.context.session = session, session
}

func checkedFixture(t *testing.T) *fixture {
	f := newFixture(t)
	f.inspect(inspect.NewSession(inspect.Options{Check: true}))
	return f
}

// findings runs a kernel on memory objects.
func (f *fixture) findings(k *Kernel, items uint64, mems ...*Mem) []inspect.Finding {
	for i, m := range mems {
		require.NoError(f, k.SetObject(uint32(i), m))
	}
	must(f.queue.NDRange(k, Range{Dims: 1, Global: &items}, blocking))
	return f.context.session.TakeFindings()
}

func TestCheckerFollowsWhatTheHostWrites(t *testing.T) {
	const words, size = 64, 4 * 64
	f, host := checkedFixture(t), make([]byte, size)
	k := f.kernel("kernel void k(global int *in, global int *out) { out[get_global_id(0)] = in[get_global_id(0)]; }")
	fill := f.kernel("kernel void k(global int *out) { out[get_global_id(0)] = 1; }")
	write := func(m *Mem, offset, size uint64) { must(f.queue.WriteBuffer(m, offset, size, pointer(host), blocking)) }
	mapping := func(flags uint64) func(*Mem) {
		return func(m *Mem) {
			address, _, err := f.queue.MapBuffer(m, flags, 16, 40, blocking)
			require.NoError(t, err)
			must(f.queue.Unmap(m, address, blocking))
		}
	}
	upperHalf := func(m *Mem) *Mem {
		return must(m.SubBuffer(0, khr.BUFFER_CREATE_TYPE_REGION, &BufferRegion{Origin: size / 2, Size: size / 2}))
	}
	for name, test := range map[string]struct {
		prepare func(*Mem)
		written uint64
	}{
		"nothing":        {func(*Mem) {}, 0},
		"whole":          {func(m *Mem) { write(m, 0, size) }, words},
		"two halves":     {func(m *Mem) { write(m, 0, size/2); write(m, size/2, size/2) }, words},
		"word and a bit": {func(m *Mem) { write(m, 4, 6) }, 1},
		"fill":           {func(m *Mem) { must(f.queue.FillBufferWith(m, host[:4], 8, 20, blocking)) }, 5},
		"map to write":   {mapping(khr.MAP_WRITE), 10},
		"map to read":    {mapping(khr.MAP_READ), 0},
		"sub-buffer":     {func(m *Mem) { write(upperHalf(m), 0, size/2) }, words / 2},
		"kernel":         {func(m *Mem) { assert.Empty(t, f.findings(fill, 7, upperHalf(m))) }, 7},
		"rectangle": {func(m *Mem) {
			origin := &[3]uint64{}
			must(f.queue.WriteBufferRect(m, Rect{Origin: origin, RowPitch: 32}, Rect{Origin: origin}, &[3]uint64{8, 3, 1}, pointer(host), blocking))
		}, 6},
		"copy of a partly written buffer": {func(m *Mem) {
			source := f.buffer(0, size)
			write(source, 0, 12)
			must(f.queue.CopyBuffer(source, m, 0, 0, size, blocking))
		}, 3},
	} {
		m := f.buffer(0, size)
		test.prepare(m)
		var unwritten uint64
		for _, finding := range f.findings(k, words, m, f.buffer(0, size)) {
			assert.Equal(t, inspect.Uninitialized, finding.Kind, name)
			unwritten += finding.Count
		}
		assert.Equal(t, words-test.written, unwritten, name)
	}
	for _, flags := range []uint64{khr.MEM_COPY_HOST_PTR, khr.MEM_USE_HOST_PTR} {
		assert.Empty(t, f.findings(k, words, must(f.context.NewBuffer(nil, flags, size, pointer(host))), f.buffer(0, size)))
	}
}

func TestCheckerFollowsImages(t *testing.T) {
	f := checkedFixture(t)
	k := f.kernel(`kernel void k(read_only image2d_t in, global float4 *out) {
		out[get_global_id(0)] = read_imagef(in, (int2)(get_global_id(0), 1));
	}`)
	image := f.image(ImageFormat{khr.RGBA, khr.UNORM_INT8}, ImageDesc{Type: khr.MEM_OBJECT_IMAGE2D, Width: 4, Height: 2})
	must(f.queue.FillImage(image, pointer([]float32{1, 1, 1, 1}), &[3]uint64{0, 1, 0}, &[3]uint64{3, 1, 1}, blocking))
	assert.Empty(t, f.findings(k, 3, image, f.buffer(0, 64)))
	findings := f.findings(k, 4, image, f.buffer(0, 64))
	require.Len(t, findings, 1)
	assert.Equal(t, "it comes from this read of texel (3, 1) of in, which neither the host nor a kernel had written", findings[0].Related.Message)
}

func TestCheckerKnowsFlagsAndOverlaps(t *testing.T) {
	f, host := checkedFixture(t), make([]byte, 256)
	k := f.kernel("kernel void k(global int *in, global int *out) { out[get_global_id(0)] = in[get_global_id(0)]; }")
	buffer := func(flags uint64) *Mem {
		return must(f.context.NewBuffer(nil, flags|khr.MEM_COPY_HOST_PTR, 256, pointer(host)))
	}
	kinds := func(items uint64, in, out *Mem) (kinds []inspect.Kind) {
		for _, finding := range f.findings(k, items, in, out) {
			kinds = append(kinds, finding.Kind)
		}
		return kinds
	}
	assert.Empty(t, kinds(64, buffer(khr.MEM_READ_ONLY), buffer(khr.MEM_WRITE_ONLY)))
	assert.Equal(t, []inspect.Kind{inspect.WriteOnly, inspect.ReadOnly}, kinds(64, buffer(khr.MEM_WRITE_ONLY), buffer(khr.MEM_READ_ONLY)))

	whole := buffer(0)
	upper := must(whole.SubBuffer(0, khr.BUFFER_CREATE_TYPE_REGION, &BufferRegion{Origin: 128, Size: 128}))
	assert.Empty(t, kinds(64, whole, whole))
	assert.Empty(t, kinds(32, whole, upper))
	assert.ElementsMatch(t, []inspect.Kind{inspect.OutOfBounds, inspect.DataRace}, kinds(33, whole, upper))
}

func TestCheckerReportsAReleasedBuffer(t *testing.T) {
	f := checkedFixture(t)
	k, m := f.kernel("\nkernel void k(global int *out) { *out = 1; }"), f.buffer(0, 4)
	assert.Empty(t, f.findings(k, 1, m))
	require.NoError(t, Release(m))
	assertCode(t, khr.INVALID_MEM_OBJECT, errorOf(f.queue.Task(k, blocking)))
	findings := f.context.session.Findings()
	require.Len(t, findings, 1)
	assert.Equal(t, inspect.UseAfterRelease, findings[0].Kind)
	assert.Equal(t, 2, findings[0].Line)
	assert.Equal(t, "out", findings[0].Object.Name)
}

func TestCheckerFollowsSharedPointers(t *testing.T) {
	f := checkedFixture(t)
	k := f.kernel("typedef struct { global int *data; } Node; kernel void k(global Node *n) { n->data[get_global_id(0)]++; }")
	nodes, data := must(f.context.SVMAlloc(0, 16, 0)), must(f.context.SVMAlloc(0, 16, 0))
	defer func() { assert.NoError(t, f.context.SVMFree(nodes)) }()
	second := unsafe.Add(nodes, 8)
	*(*uint64)(second) = uint64(uintptr(data))
	require.NoError(t, k.SetSVMPointer(0, second))
	k.SetSVMPointers([]unsafe.Pointer{data})
	message := func(items uint64) string {
		if findings := f.findings(k, items); len(findings) > 0 {
			return findings[0].Message
		}
		return ""
	}
	assert.Empty(t, message(4))
	assert.Equal(t, "read of 4 bytes at byte 16 of shared memory is out of bounds: shared memory has 16 bytes in global memory", message(5))
	require.NoError(t, f.context.SVMFree(data))
	assert.Equal(t, "read of 4 bytes at offset 0 of shared memory that the host has freed; it had 16 bytes", message(4))
	require.NoError(t, k.SetSVMPointer(0, unsafe.Add(nodes, 16)))
	assert.Contains(t, message(1), "at byte 16 of the allocation of n is out of bounds")
}

func TestSessionFromEnv(t *testing.T) {
	t.Setenv("WEFT_CHECK", "yes")
	assert.ErrorContains(t, errorOf(ConfigFromEnv()), `WEFT_CHECK is "yes"`)
	t.Setenv("WEFT_CHECK", "0")
	assert.Nil(t, must(ConfigFromEnv()).Session)

	log := filepath.Join(t.TempDir(), "log")
	t.Setenv("WEFT_CHECK", "1")
	t.Setenv("WEFT_CHECK_JSON", filepath.Join(log, "nowhere"))
	assert.ErrorContains(t, errorOf(ConfigFromEnv()), "WEFT_CHECK_JSON")
	t.Setenv("WEFT_CHECK_JSON", log)
	want := inspect.Finding{Kind: inspect.DivisionByZero, Message: "made up by a test", Count: 2}
	must(ConfigFromEnv()).Session.Add(want)
	var got inspect.Finding
	require.NoError(t, json.Unmarshal(must(os.ReadFile(log)), &got))
	assert.Equal(t, want, got)
}
