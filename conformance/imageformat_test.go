package conformance

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/exec"
)

// channelOrder names the stored channels, and for r, g, b and a the channel or the constant that a read gives.
type channelOrder struct {
	code         uint32
	stored, read string
	srgb         bool
}

var (
	orderR, orderA = channelOrder{0x10b0, "r", "r001", false}, channelOrder{0x10b1, "a", "000a", false}
	orderRG        = channelOrder{0x10b2, "rg", "rg01", false}
	orderRGBA      = channelOrder{0x10b5, "rgba", "rgba", false}
	orderBGRA      = channelOrder{0x10b6, "bgra", "rgba", false}
	orderARGB      = channelOrder{0x10b7, "argb", "rgba", false}
	orderIntensity = channelOrder{0x10b8, "r", "rrrr", false}
	orderLuminance = channelOrder{0x10b9, "r", "rrr1", false}
	orderDepth     = channelOrder{0x10bd, "r", "r001", false}
	orderSRGBA     = channelOrder{0x10c1, "rgba", "rgba", true}
	orderSBGRA     = channelOrder{0x10c2, "bgra", "rgba", true}
	orderABGR      = channelOrder{0x10c3, "abgr", "rgba", false}
)

type channelType struct {
	code   uint32
	stored scalar
	one    float64 // the integer that stands for 1.0, if the type is normalized
}

var (
	unorm8, unorm16 = channelType{0x10d2, clUchar, 255}, channelType{0x10d3, clUshort, 65535}
	floatChannel    = channelType{0x10de, clFloat, 0}
	channelTypes    = []channelType{
		unorm8, unorm16, floatChannel, {0x10d0, clChar, 127}, {0x10d1, clShort, 32767}, {0x10dd, clHalf, 0},
		{0x10d7, clChar, 0}, {0x10d8, clShort, 0}, {0x10d9, clInt, 0}, {0x10da, clUchar, 0}, {0x10db, clUshort, 0}, {0x10dc, clUint, 0},
	}
)

type imageFormat struct {
	channelOrder
	channel channelType
}

func colorFormats() []imageFormat {
	formats := []imageFormat{{orderSRGBA, unorm8}, {orderSBGRA, unorm8}}
	for _, channel := range channelTypes {
		orders := []channelOrder{orderR, orderA, orderRG, orderRGBA}
		if channel.stored.bits == 8 {
			orders = append(orders, orderBGRA, orderARGB, orderABGR)
		}
		if channel.color() == clFloat {
			orders = append(orders, orderIntensity, orderLuminance)
		}
		for _, order := range orders {
			formats = append(formats, imageFormat{order, channel})
		}
	}
	return formats
}

// color returns the type in which kernels see the channels.
func (c channelType) color() scalar {
	if c.one != 0 || c.stored.isReal() {
		return clFloat
	}
	return integerType(32, c.stored.signed)
}

// suffix ends the names of the functions that read and write the channels.
func (c channelType) suffix() string {
	return map[scalar]string{clFloat: "f", clInt: "i", clUint: "ui"}[c.color()]
}

func (f imageFormat) String() string {
	return fmt.Sprintf("order %#x, type %#x", f.code, f.channel.code)
}
func (f imageFormat) texelBytes() int { return len(f.stored) * f.channel.stored.bits / 8 }

// number returns the value of an integer of up to 32 bits or of a real.
func (s scalar) number(bits uint64) float64 {
	if s.isReal() {
		return s.real(bits)
	}
	return float64(s.integer(bits).Int64())
}

func (f imageFormat) decode(texel []byte) (color [4]float64) {
	channels := f.channel.stored.unpack(texel[:f.texelBytes()])
	for i, name := range f.read {
		from := strings.IndexRune(f.stored, name)
		if from < 0 {
			color[i] = float64(name - '0')
			continue
		}
		x := f.channel.stored.number(channels[from])
		if f.channel.one != 0 {
			x = max(x/f.channel.one, -1)
		}
		if f.srgb && name != 'a' {
			x = choose(x <= 0.04045, x/12.92, math.Pow((x+0.055)/1.055, 2.4))
		}
		color[i] = x
	}
	return color
}

func (f imageFormat) encode(color []uint64) []byte {
	var channels []uint64
	for _, name := range f.stored {
		from, bits := f.channel.color(), color[strings.IndexRune("rgba", name)]
		if f.channel.one != 0 {
			x := from.real(bits)
			if f.srgb && name != 'a' {
				x = choose(x < 0.0031308, 12.92*x, 1.055*math.Pow(x, 1/2.4)-0.055)
			}
			bits = from.nearest(x * f.channel.one)
		}
		channel, _ := convertExactly(f.channel.stored, from, bits, big.ToNearestEven)
		channels = append(channels, channel)
	}
	return f.channel.stored.pack(channels)
}

// testImage has random texels, and padding after each row and slice.
type testImage struct {
	format imageFormat
	shape  exec.Image
	data   []byte
}

func newTestImage(format imageFormat, width, height, depth, layers int) testImage {
	row := (width + 1) * format.texelBytes()
	slice := (height + 1) * row
	stored, random := format.channel.stored, newRandom()
	channels := make([]uint64, slice*depth*layers*8/stored.bits)
	for i := range channels {
		if channels[i] = stored.random(random); stored.isReal() {
			channels[i] = stored.nearest(random.Float64()*4 - 2)
		}
	}
	return testImage{format, exec.Image{
		Format: format.code<<16 | format.channel.code, Width: width, Height: height, Depth: depth, Layers: layers,
		RowPitch: int64(row), SlicePitch: int64(slice),
	}, stored.pack(channels)}
}

func (m testImage) argument() imageArgument { return imageArgument{m.shape, m.data} }

// offset returns where a texel starts, or -1 outside the image.
func (m testImage) offset(x, y, z int) int {
	if min(x, y, z) < 0 || x >= m.shape.Width || y >= m.shape.Height || z >= m.shape.Depth*m.shape.Layers {
		return -1
	}
	return x*m.format.texelBytes() + y*int(m.shape.RowPitch) + z*int(m.shape.SlicePitch)
}

// at returns a texel's color, or the border's.
func (m testImage) at(x, y, z int) [4]float64 {
	if offset := m.offset(x, y, z); offset >= 0 {
		return m.format.decode(m.data[offset:])
	}
	return [4]float64{3: choose(m.format.read[3] == '1', 1.0, 0.0)}
}

func assertColors(t *testing.T, want []float64, color scalar, got []byte, tolerance float64, label string) {
	t.Helper()
	for i, bits := range color.unpack(got) {
		if !assert.InDelta(t, want[i], color.number(bits), tolerance, "%s: color %d, component %d", label, i/4, i%4) {
			return
		}
	}
}

// Sections "Conversion Rules" and "Mapping Image Channels". The launch is one texel wider than the images
// on each side, where reads give the border and writes do nothing.
func TestImageFormats(t *testing.T) {
	const width, height = 19, 4
	for _, format := range colorFormats() {
		color := format.channel.color()
		source := fmt.Sprintf(`kernel void run(global %[1]s4* colors, write_only image2d_t out, read_only image2d_t in) {
			int2 at = (int2)(get_global_id(0), get_global_id(1)) - 1;
			write_image%[2]s(out, at, colors[get_global_linear_id()]);
			colors[get_global_linear_id()] = read_image%[2]s(in, at);
		}`, color.name, format.channel.suffix())
		image := newTestImage(format, width, height, 1, 1)
		colors := colorsToWrite(color, (width+2)*(height+2))
		var read []float64
		written := slices.Clone(image.data)
		for i := range len(colors) / 4 {
			x, y := i%(width+2)-1, i/(width+2)-1
			texel := image.at(x, y, 0)
			read = append(read, texel[:]...)
			if offset := image.offset(x, y, 0); offset >= 0 {
				copy(written[offset:], format.encode(colors[4*i:]))
			}
		}
		l := launch{global: []int{width + 2, height + 2}, args: []any{color.pack(colors), image.argument(), image.argument()}}
		onBothEngines(t, source, l, func(engine string, buffers [][]byte) {
			assertColors(t, read, color, buffers[0], choose(format.srgb, 1e-6, 1e-7), format.String()+", "+engine)
			stored := format.channel.stored
			assert.True(t, slices.EqualFunc(stored.unpack(written), stored.unpack(buffers[1]),
				func(a, b uint64) bool { return stored.within(0, a, b) }), "write to %v, %s", format, engine)
		})
	}
}

func colorsToWrite(color scalar, count int) []uint64 {
	components, random := make([]uint64, 4*count), newRandom()
	for i := range components {
		switch edges := color.edges(); {
		case i%5 == 0:
			components[i] = edges[random.IntN(len(edges))]
		case color.isReal():
			components[i] = color.nearest(random.Float64()*2.4 - 1.2)
		default:
			components[i] = color.random(random)
		}
	}
	return components
}
