package array

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"math"
	"slices"

	"github.com/weftcl/weft/internal/picture"
)

// decodePNG returns a picture as elements of one number, for grey, or of red, green, blue and perhaps
// alpha. The result depends on the colours alone, and not on how the file stores them. channels, unless
// zero, says how many numbers a pixel gives.
func decodePNG(data []byte, e Element, channels int) (*Array, error) {
	config, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("this is not a PNG file, or it is damaged: %w", err)
	}
	shape := Shape{config.Width, config.Height}
	if err := shape.check(len(picture.Pixel{})); err != nil {
		return nil, err
	}
	src, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the PNG file is cut short or damaged: %w", err)
	}
	pixels := slices.AppendSeq(make([]picture.Pixel, 0, shape.Len()), picture.Pixels(src))
	if e.layout == nil {
		if e, channels = Vector("uchar", 4), 0; slices.ContainsFunc(pixels, needs16Bits) {
			e = Vector("ushort", 4)
		}
	}
	switch numbers := len(e.numbers); {
	case channels != 0 && numbers == 1:
		shape = append(Shape{channels}, shape...)
	case numbers != 1 && numbers != 3 && numbers != 4 || channels != 0 && channels != numbers:
		return nil, fmt.Errorf("a pixel is 1, 3 or 4 numbers, and must be one element; an element has %d", numbers)
	case numbers == 1 && slices.ContainsFunc(pixels, isColoured):
		return nil, errors.New("the picture has colour or transparency, and an element is one number; " +
			"put rgb: or rgba: before the file's name for a number from each channel")
	default:
		channels = numbers
	}
	return build(e, shape, func(i int, n number) (value, error) { return n.fromLevel(pixels[i/channels][i%channels]), nil })
}

func isColoured(p picture.Pixel) bool { return p != picture.Pixel{p[0], p[0], p[0], math.MaxUint16} }

func needs16Bits(p picture.Pixel) bool {
	return slices.ContainsFunc(p[:], func(level uint16) bool { return level>>8 != level&0xff })
}

// white returns what a number holds for full brightness.
func (n number) white() float64 {
	switch {
	case n.kind == floating:
		return 1
	case n.scalar == "ushort":
		return math.MaxUint16
	}
	return math.MaxUint8
}

func (n number) fromLevel(level uint16) value {
	x := float64(level) * n.white() / math.MaxUint16
	if n.kind != floating {
		x = math.Round(x)
	}
	return real64(x)
}

// pictureSize reads the array as a picture.
func (a *Array) pictureSize() (channels, width, height int, err error) {
	switch shape := a.numberShape(); {
	case len(a.Shape) == 2 && len(a.numbers) == 1:
		return 1, shape[0], shape[1], nil
	case len(shape) == 3 && (shape[0] == 1 || shape[0] == 3 || shape[0] == 4):
		return shape[0], shape[1], shape[2], nil
	default:
		return 0, 0, 0, fmt.Errorf("a PNG file needs a width and a height, as from zeros:640x480, and 1, 3 or 4 numbers "+
			"for each pixel; these numbers are %v", shape)
	}
}

// encodePNG clamps floating-point numbers, as writing to an image does, but refuses integers that do not fit.
func (a *Array) encodePNG() ([]byte, error) {
	channels, width, height, err := a.pictureSize()
	if err != nil {
		return nil, err
	}
	deep := a.numbers[0].scalar == "ushort"
	result := picture.New(width, height, deep, func(i int) picture.Pixel {
		pixel := picture.Pixel{3: math.MaxUint16}
		for j := range max(channels, 3) {
			index := i*channels + j%channels
			n, v := a.numbers[index%len(a.numbers)], a.at(index)
			fraction := v.float() / n.white()
			if n.kind != floating && (fraction < 0 || fraction > 1) && err == nil {
				err = fmt.Errorf("pixel (%d, %d) has the value %v, and white is %v", i%width, i/width, v, n.white())
			}
			pixel[j] = picture.Level(fraction)
		}
		return pixel
	})
	if err != nil {
		return nil, err
	}
	if channels == 1 {
		result = greyOf(result, deep)
	}
	var file bytes.Buffer
	err = png.Encode(&file, result)
	return file.Bytes(), err
}

func greyOf(src image.Image, deep bool) image.Image {
	var grey draw.Image = image.NewGray(src.Bounds())
	if deep {
		grey = image.NewGray16(src.Bounds())
	}
	draw.Draw(grey, src.Bounds(), src, image.Point{}, draw.Src)
	return grey
}
