// Package picture gives all kinds of Go image one form: pixels of 16-bit red, green, blue and alpha, with
// alpha not premultiplied, as kernels and PNG files have them.
package picture

import (
	"image"
	"image/color"
	"iter"
	"math"
)

// Pixel is red, green, blue and alpha.
type Pixel [4]uint16

// IsDeep reports whether an image has 16 bits a channel.
func IsDeep(src image.Image) bool {
	switch src.At(src.Bounds().Min.X, src.Bounds().Min.Y).(type) {
	case color.RGBA64, color.NRGBA64, color.Gray16, color.Alpha16:
		return true
	}
	return false
}

// Pixels yields an image row by row.
func Pixels(src image.Image) iter.Seq[Pixel] {
	return func(yield func(Pixel) bool) {
		bounds := src.Bounds()
		for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
			for x := bounds.Min.X; x < bounds.Max.X; x++ {
				if !yield(pixelOf(src.At(x, y))) {
					return
				}
			}
		}
	}
}

const byteToLevel = math.MaxUint16 / math.MaxUint8

func pixelOf(c color.Color) Pixel {
	// Go converts by way of premultiplied colours, which loses those of pixels that are nearly transparent.
	if c, ok := c.(color.NRGBA); ok {
		return Pixel{uint16(c.R) * byteToLevel, uint16(c.G) * byteToLevel, uint16(c.B) * byteToLevel, uint16(c.A) * byteToLevel}
	}
	deep := color.NRGBA64Model.Convert(c).(color.NRGBA64)
	return Pixel{deep.R, deep.G, deep.B, deep.A}
}

// Level returns a fraction of white as a channel. It clamps, and NaN is black.
func Level(fraction float64) uint16 {
	if !(fraction > 0) {
		return 0
	}
	return uint16(math.Round(min(fraction, 1) * math.MaxUint16))
}

// Byte returns the nearest 8-bit channel.
func Byte(level uint16) uint8 { return uint8((int(level) + byteToLevel/2) / byteToLevel) }

// New returns an *image.NRGBA, or if deep an *image.NRGBA64, of pixels that are numbered row by row.
func New(width, height int, deep bool, pixel func(i int) Pixel) image.Image {
	bounds := image.Rect(0, 0, width, height)
	if deep {
		result := image.NewNRGBA64(bounds)
		for i := range width * height {
			p := pixel(i)
			result.SetNRGBA64(i%width, i/width, color.NRGBA64{R: p[0], G: p[1], B: p[2], A: p[3]})
		}
		return result
	}
	result := image.NewNRGBA(bounds)
	for i := range width * height {
		for j, level := range pixel(i) {
			result.Pix[4*i+j] = Byte(level)
		}
	}
	return result
}
