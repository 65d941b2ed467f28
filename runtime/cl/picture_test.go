package cl_test

import (
	"image"
	"image/color"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/runtime/cl"
)

func TestGoImagesComeBackUnchanged(t *testing.T) {
	f := newFixture(t, nil)
	bounds := image.Rect(5, 5, 7, 6)
	faint := color.NRGBA{R: 200, G: 100, B: 50, A: 1}
	for _, test := range []struct {
		src  image.Image
		want color.Color
	}{
		{&image.NRGBA{Pix: []byte{0, 0, 0, 0, 200, 100, 50, 1}, Stride: 8, Rect: bounds}, faint},
		{&image.Paletted{Pix: []byte{0, 1}, Stride: 2, Rect: bounds, Palette: color.Palette{color.NRGBA{}, faint}}, faint},
		{&image.RGBA{Pix: []byte{0, 0, 0, 0, 51, 0, 0, 51}, Stride: 8, Rect: bounds}, color.NRGBA{R: 255, A: 51}},
		{&image.Gray{Pix: []byte{0, 9}, Stride: 2, Rect: bounds}, color.NRGBA{R: 9, G: 9, B: 9, A: 255}},
		{&image.Gray16{Pix: []byte{0, 0, 1, 2}, Stride: 4, Rect: bounds}, color.NRGBA64{R: 258, G: 258, B: 258, A: 65535}},
	} {
		got := must(must(f.context.ImageOf(test.src)).ToGo(t.Context(), f.queue))
		assert.Equal(t, image.Rect(0, 0, 2, 1), got.Bounds())
		assert.Equal(t, test.want, got.At(1, 0), "%T", test.src)
	}
	assert.ErrorIs(t, errorOf(f.context.ImageOf(&image.Gray{})), cl.ErrInvalidImageSize)
}

func TestEveryFormatBecomesAGoImage(t *testing.T) {
	f := newFixture(t, nil)
	for desc, want := range map[cl.ImageDesc]color.Color{
		{Order: cl.ARGB, Type: cl.Unorm8}:       color.NRGBA{R: 51, G: 255, A: 153},
		{Order: cl.BGRA, Type: cl.Snorm8}:       color.NRGBA{R: 50, G: 255, A: 153},
		{Order: cl.RG, Type: cl.Unorm16}:        color.NRGBA64{R: 13107, G: 65535, A: 65535},
		{Order: cl.RGBA, Type: cl.Float32}:      color.NRGBA64{R: 13107, G: 65535, A: 39321},
		{Order: cl.Luminance, Type: cl.Float16}: color.NRGBA64{R: 13104, G: 13104, B: 13104, A: 65535},
	} {
		desc.Width = 1
		im := must(f.context.NewImage(desc))
		f.run(cl.FillImage(im, im.Bounds(), [4]float32{0.2, 7, -1, 0.6}))
		assert.Equal(t, want, must(im.ToGo(t.Context(), f.queue)).At(0, 0), desc)
	}
	volume := must(f.context.NewImage(cl.ImageDesc{Order: cl.R, Type: cl.Unorm8, Width: 2, Height: 2, Depth: 2}))
	assert.ErrorIs(t, errorOf(volume.ToGo(t.Context(), f.queue)), cl.ErrInvalidValue)
}

func TestKernelUsesGoImagesInPlace(t *testing.T) {
	onBothEngines(t, func(f *fixture) {
		k := f.kernel(`kernel void k(read_only image2d_t src, write_only image2d_t dst) {
			int2 at = (int2)(get_global_id(0), get_global_id(1));
			write_imagef(dst, at, read_imagef(src, at));
		}`)
		src := &image.Gray{Pix: []byte{10, 20}, Stride: 1, Rect: image.Rect(0, 0, 1, 2)}
		dst := image.NewNRGBA(image.Rect(0, 0, 2, 3))
		f.run(cl.Launch(k, cl.Global(1, 2), src, dst.SubImage(image.Rect(1, 0, 2, 2))))
		assert.Equal(f, []byte{0, 0, 0, 0, 10, 10, 10, 255, 0, 0, 0, 0, 20, 20, 20, 255}, dst.Pix[:16])
		assert.ErrorContains(f, f.try(cl.Launch(k, cl.Global(1, 2), src, dst.SubImage(image.Rect(1, 1, 2, 3)))), "ImageOf")
	})
}
