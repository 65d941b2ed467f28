package cl_test

import (
	"io"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/runtime/cl"
)

func TestSliceSharesItsParentsMemory(t *testing.T) {
	f := newFixture(t, nil)
	parent := keep(t, must(cl.NewBuffer[[3]int64](f.context, 20)))
	sub := keep(t, must(parent.Slice(16, 19)))
	got := make([][3]int64, 5)
	f.run(cl.Fill(sub, 1, 2, [3]int64{1, 2, 3}), cl.Copy(parent, 15, sub, 2, 1), cl.Read(got, parent, 15), cl.Read(nil, parent, 20))
	assert.Equal(t, [][3]int64{{1, 2, 3}, {}, {1, 2, 3}, {1, 2, 3}, {}}, got)

	assert.ErrorIs(t, errorOf(parent.Slice(1, 2)), cl.ErrMisalignedSubBufferOffset)
	assert.ErrorIs(t, errorOf(parent.Slice(16, 2)), cl.ErrInvalidValue)
	for _, offset := range []int{-1, 16, math.MaxInt / 4} {
		assert.ErrorIs(t, f.try(cl.Read(got, parent, offset)), cl.ErrInvalidValue)
	}
	assert.ErrorIs(t, errorOf(cl.NewBuffer[int32](f.context, -1)), cl.ErrInvalidBufferSize)
	assert.ErrorIs(t, errorOf(cl.NewBuffer[*int](f.context, 1)), cl.ErrInvalidValue)
}

func TestCopyRect(t *testing.T) {
	f := newFixture(t, nil)
	matrix, corner := keep(t, must(cl.BufferOf(f.context, []int16{1, 2, 3, 4, 5, 6, 7, 8, 9}))), make([]int16, 4)
	f.run(cl.CopyRect(keep(t, must(cl.BufferOn(f.context, corner))), cl.Rect{}, matrix, cl.Rect{Origin: [3]int{1, 1}, RowPitch: 3}, [3]int{2, 2, 1}))
	assert.Equal(t, []int16{5, 6, 8, 9}, corner)
}

func TestMap(t *testing.T) {
	f := newFixture(t, nil)
	buffer := keep(t, must(cl.NewBuffer[float32](f.context, 2)))
	for range 2 {
		assert.ErrorIs(t, buffer.Map(t.Context(), f.queue, cl.MapRead|cl.MapWrite, func(data []float32) error {
			data[1]++
			return io.EOF
		}), io.EOF)
	}
	require.NoError(t, buffer.Map(t.Context(), f.queue, cl.MapRead, func(data []float32) error {
		require.NoError(t, buffer.Close())
		assert.Equal(t, []float32{0, 2}, data)
		return nil
	}))
	sealed := keep(t, must(cl.NewBuffer[float32](f.context, 2, cl.HostNoAccess)))
	assert.ErrorIs(t, sealed.Map(t.Context(), f.queue, cl.MapRead, nil), cl.ErrInvalidOperation)
}

func TestImageCopies(t *testing.T) {
	f := newFixture(t, nil)
	volume := keep(t, must(f.context.NewImage(cl.ImageDesc{Order: cl.R, Type: cl.Uint16, Width: 2, Height: 2, Depth: 2})))
	layers := keep(t, must(f.context.NewImage(cl.ImageDesc{Order: cl.R, Type: cl.Uint16, Width: 2, Layers: 3})))
	buffer, got := keep(t, must(cl.NewBuffer[uint16](f.context, 7))), make([]uint16, 6)
	f.run(
		cl.WriteImage(volume, volume.Bounds(), []uint16{1, 2, 3, 4, 5, 6, 7, 8}),
		cl.FillImage(layers, layers.Bounds(), [4]uint32{99}),
		cl.CopyImage(layers, [3]int{1, 1}, volume, cl.Box{Origin: [3]int{0, 0, 1}, Size: [3]int{1, 2, 1}}),
		cl.CopyFromImage(buffer, 1, layers, layers.Bounds()),
		cl.CopyToImage(layers, layers.Bounds(), buffer, 0),
		cl.ReadImage(got, layers, layers.Bounds()))
	assert.Equal(t, []uint16{0, 99, 99, 99, 5, 99}, got)

	assert.ErrorIs(t, f.try(cl.ReadImage(got, volume, volume.Bounds())), cl.ErrInvalidValue)
	assert.ErrorIs(t, f.try(cl.FillImage(volume, volume.Bounds(), [4]float32{})), cl.ErrInvalidValue)
}

func TestKernelSamplesAnImageOnABuffer(t *testing.T) {
	onBothEngines(t, func(f *fixture) {
		k := f.kernel(`kernel void k(read_only image2d_t image, sampler_t sampler, global float *out) {
			out[get_global_id(0)] = read_imagef(image, sampler, (float2)(get_global_id(0), 1.5f)).x;
		}`)
		buffer := keep(f.T, must(cl.BufferOf(f.context, []float32{0, 0, -1, 10, 20, -1})))
		image := keep(f.T, must(cl.ImageOn(buffer, cl.ImageDesc{Order: cl.R, Type: cl.Float32, Width: 2, Height: 2}, 3)))
		out := make([]float32, 3)
		f.run(cl.Launch(k, cl.Global(3), image, cl.Sampler{Linear: true, Addressing: cl.AddressClampToEdge}, out))
		assert.Equal(f, []float32{10, 15, 20}, out)
	})
}
