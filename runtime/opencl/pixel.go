package opencl

import (
	"encoding/binary"
	"math"
	"strings"
	"unsafe"
)

// encode converts a fill colour to one pixel, by the rules of write_image. The colour is four floats
// or integers, as the format demands; a depth is one float.
func (f pixelFormat) encode(color unsafe.Pointer) []byte {
	var pixel []byte
	for _, channel := range f.order.channels {
		component := binary.NativeEndian.Uint32(hostBytes(unsafe.Add(color, 4*strings.IndexRune("rgba", channel)), 4))
		if f.order.isSRGB() && channel != 'a' {
			component = math.Float32bits(linearToSRGB(math.Float32frombits(component)))
		}
		pixel = append(pixel, binary.LittleEndian.AppendUint32(nil, f.channel.encode(component))[:f.channel.size]...)
	}
	return pixel
}

// encode converts the bits of one component of a colour.
func (t *channelType) encode(component uint32) uint32 {
	value := math.Float32frombits(component)
	largest := uint32(math.MaxUint32) >> (32 - 8*t.size)
	largestSigned := int32(largest >> 1)
	switch t.encoding {
	case unsignedNormalized:
		return normalize(value, 0, largest)
	case signedNormalized:
		return normalize(value, -1, uint32(largestSigned))
	case unsignedInteger:
		return min(component, largest)
	case signedInteger:
		return uint32(max(min(int32(component), largestSigned), -largestSigned-1))
	}
	if t.size == 2 {
		return uint32(halfBits(value))
	}
	return component
}

func normalize(value, lowest float32, scale uint32) uint32 {
	if math.IsNaN(float64(value)) {
		return 0
	}
	scaled := max(min(value, 1), lowest) * float32(scale)
	return uint32(int32(math.RoundToEven(float64(scaled))))
}

func linearToSRGB(value float32) float32 {
	if value < 0.0031308 {
		return 12.92 * value
	}
	return float32(1.055*math.Pow(float64(value), 1/2.4) - 0.055)
}

// halfBits rounds to the nearest half, ties to even.
func halfBits(value float32) uint16 {
	const infinity, quiet = 0x7c00, 0x200
	sign, magnitude := uint16(math.Float32bits(value)>>16)&0x8000, math.Abs(float64(value))
	if math.IsNaN(magnitude) {
		return sign | infinity | quiet
	}
	// The leading bit of the significand, and a carry out of it, add to the exponent field.
	exponent := min(max(math.Ilogb(magnitude), -14), 16)
	significand := math.RoundToEven(math.Ldexp(magnitude, 10-exponent))
	return sign | uint16(min(float64((exponent+14)<<10)+significand, infinity))
}
