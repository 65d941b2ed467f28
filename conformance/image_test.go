package conformance

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/ir"
)

// imageGeometry says which components of (x, y, z, unused) make an image type's coordinate.
type imageGeometry struct {
	name, swizzle                string
	axes                         int
	width, height, depth, layers int
}

var imageGeometries = []imageGeometry{
	{"image1d_t", "x", 1, 7, 1, 1, 1},
	{"image1d_buffer_t", "x", 1, 7, 1, 1, 1},
	{"image1d_array_t", "xz", 1, 7, 1, 1, 3},
	{"image2d_t", "xy", 2, 7, 5, 1, 1},
	{"image2d_depth_t", "xy", 2, 7, 5, 1, 1},
	{"image2d_array_t", "xyzw", 2, 7, 5, 1, 3},
	{"image2d_array_depth_t", "xyzw", 2, 7, 5, 1, 3},
	{"image3d_t", "xyzw", 3, 7, 5, 4, 1},
}

func (g imageGeometry) isDepth() bool { return strings.Contains(g.name, "depth") }

func (g imageGeometry) image(format imageFormat) testImage {
	if g.isDepth() {
		format.channelOrder = orderDepth
	}
	return newTestImage(format, g.width, g.height, g.depth, g.layers)
}

// tap is a texel along one axis, with its weight.
type tap struct {
	index  int
	weight float64
}

// referenceTaps follows the section "Addressing and Filter Modes".
func referenceTaps(sampler uint32, s float64, size int) []tap {
	addressing := sampler &^ (ir.SamplerNormalized | ir.SamplerFilterNearest | ir.SamplerFilterLinear)
	switch addressing {
	case ir.SamplerAddressRepeat:
		s -= math.Floor(s)
	case ir.SamplerAddressMirroredRepeat:
		s = math.Abs(s - 2*math.RoundToEven(s/2))
	}
	if sampler&ir.SamplerNormalized != 0 {
		s *= float64(size)
	}
	taps := []tap{{int(math.Floor(s)), 1}}
	if sampler&ir.SamplerFilterLinear != 0 {
		first := math.Floor(s - 0.5)
		taps = []tap{{int(first), 1 - (s - 0.5 - first)}, {int(first) + 1, s - 0.5 - first}}
	}
	for i := range taps {
		if addressing == ir.SamplerAddressRepeat {
			taps[i].index = (taps[i].index + size) % size
		} else if addressing != ir.SamplerAddressClamp {
			taps[i].index = min(max(taps[i].index, 0), size-1)
		}
	}
	return taps
}

func (g imageGeometry) sample(image testImage, sampler uint32, coord []float64) []float64 {
	layer := min(max(int(math.RoundToEven(coord[2])), 0), g.layers-1)
	taps := [3][]tap{nil, {{0, 1}}, {{layer, 1}}}
	for axis, size := range []int{g.width, g.height, g.depth}[:g.axes] {
		taps[axis] = referenceTaps(sampler, coord[axis], size)
	}
	color := make([]float64, 4)
	for _, x := range taps[0] {
		for _, y := range taps[1] {
			for _, z := range taps[2] {
				texel := image.at(x.index, y.index, z.index)
				for i := range color {
					color[i] += x.weight * y.weight * z.weight * texel[choose(g.isDepth(), 0, i)]
				}
			}
		}
	}
	return color
}

// checkSampling reads at multiples of 1/32, so that all arithmetic on coordinates is exact.
func (g imageGeometry) checkSampling(t *testing.T, format imageFormat, sampler uint32, coordinate scalar) {
	const items = 200
	image, color, random := g.image(format), format.channel.color(), newRandom()
	source := fmt.Sprintf(`kernel void run(global %[1]s4* out, global float4* coords, read_only %[2]s image, sampler_t sampler) {
		size_t i = get_global_id(0);
		out[i] = read_image%[3]s(image, sampler, convert_%[4]s4(coords[i]).%[5]s);
	}`, color.name, g.name, format.channel.suffix(), coordinate.name, g.swizzle)
	var coords []uint64
	var want []float64
	for range items {
		coord := make([]float64, 4)
		for i := range coord {
			coord[i] = choose(sampler&ir.SamplerNormalized != 0, float64(random.IntN(160)-64), float64(random.IntN(320)-64)) / 32
			if !coordinate.isReal() {
				coord[i] = math.Floor(coord[i])
			}
			coords = append(coords, clFloat.nearest(coord[i]))
		}
		want = append(want, g.sample(image, sampler, coord)...)
	}
	args := []any{make([]byte, 16*items), clFloat.pack(coords), image.argument(), exec.SamplerArg(sampler)}
	onBothEngines(t, source, launch{global: []int{items}, args: args}, func(engine string, buffers [][]byte) {
		assertColors(t, want, color, buffers[0], 1e-6, fmt.Sprintf("%s, %v, sampler %#x, %s", g.name, format, sampler, engine))
	})
}

func TestImageSampling(t *testing.T) {
	modes := []uint32{ir.SamplerAddressClampToEdge, ir.SamplerAddressClamp}
	normalizedModes := []uint32{ir.SamplerAddressRepeat, ir.SamplerAddressMirroredRepeat}
	allModes := slices.Clone(modes)
	for _, mode := range append(normalizedModes, modes...) {
		allModes = append(allModes, mode|ir.SamplerNormalized)
	}
	for _, g := range imageGeometries {
		if g.name == "image1d_buffer_t" {
			continue
		}
		for _, mode := range allModes {
			g.checkSampling(t, imageFormat{orderRG, floatChannel}, mode|ir.SamplerFilterNearest, clFloat)
			g.checkSampling(t, imageFormat{orderRGBA, unorm16}, mode|ir.SamplerFilterLinear, clFloat)
		}
		for _, mode := range modes {
			g.checkSampling(t, imageFormat{orderRGBA, floatChannel}, mode|ir.SamplerFilterNearest, clInt)
			if !g.isDepth() {
				g.checkSampling(t, imageFormat{orderSBGRA, unorm8}, mode|ir.SamplerFilterLinear, clFloat)
				g.checkSampling(t, imageFormat{orderR, channelType{0x10d8, clShort, 0}}, mode|ir.SamplerFilterNearest, clFloat)
			}
		}
	}
}

// The results of these reads are undefined, but must come from the image or its border.
func TestWildCoordinatesStayInTheImage(t *testing.T) {
	const source = `kernel void run(global float* out, global float* coords, read_only image3d_t image, sampler_t sampler) {
		out[get_global_linear_id()] = read_imagef(image, sampler,
			(float4)(coords[get_global_id(0)], coords[get_global_id(1)], coords[get_global_id(2)], 0)).x;
	}`
	image := newTestImage(imageFormat{orderR, floatChannel}, 1, 1, 1, 1)
	coords := append(clFloat.edges(), clFloat.nearest(-1e30), clFloat.nearest(-1e-30), clFloat.nearest(3e9))
	texel, n := image.at(0, 0, 0)[0], len(coords)
	for _, filter := range []uint32{ir.SamplerFilterNearest, ir.SamplerFilterLinear} {
		for _, addressing := range []uint32{ir.SamplerAddressNone, ir.SamplerAddressRepeat, ir.SamplerAddressMirroredRepeat} {
			args := []any{make([]byte, 4*n*n*n), clFloat.pack(coords), image.argument(), exec.SamplerArg(filter | addressing | ir.SamplerNormalized)}
			onBothEngines(t, source, launch{global: []int{n, n, n}, args: args}, func(engine string, buffers [][]byte) {
				assert.Equal(t, []float64{texel}, slices.Compact(clFloat.reals(clFloat.unpack(buffers[0]))), engine)
			})
		}
	}
}

// Section "Reading and Writing to the Same Image in a Kernel", with half colors where the type has them.
func TestReadWriteImages(t *testing.T) {
	for _, g := range imageGeometries {
		image := g.image(imageFormat{orderRGBA, choose(g.isDepth(), floatChannel, channelType{0x10dd, clHalf, 0})})
		source := fmt.Sprintf(`kernel void run(read_write %[1]s image) {
			int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
			write_image%[3]s(image, at.%[2]s, read_image%[3]s(image, at.%[2]s) * 2);
			atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
			write_image%[3]s(image, at.%[2]s, -read_image%[3]s(image, at.%[2]s));
		}`, g.name, g.swizzle, choose(g.isDepth(), "f", "h"))
		want := slices.Clone(image.data)
		planes := g.depth * g.layers
		for i := range g.width * g.height * planes {
			x, y, z := i%g.width, i/g.width%g.height, i/g.width/g.height
			var color []uint64
			for _, component := range image.at(x, y, z) {
				color = append(color, clFloat.nearest(-2*component))
			}
			copy(want[image.offset(x, y, z):], image.format.encode(color))
		}
		onBothEngines(t, source, launch{global: []int{g.width, g.height, planes}, args: []any{image.argument()}}, func(engine string, buffers [][]byte) {
			assert.Equal(t, want, buffers[0], "%s, %s", g.name, engine)
		})
	}
}

// Section "Built-in Image Query Functions".
func TestImageQueries(t *testing.T) {
	const source = `kernel void run(global int16* out, read_only image3d_t block, write_only image2d_array_t array) {
		*out = (int16)(get_image_dim(block), get_image_width(block), get_image_height(block), get_image_depth(block),
			get_image_channel_order(block) == CLK_BGRA, get_image_channel_data_type(block) == CLK_UNORM_INT8,
			get_image_dim(array), get_image_width(array), get_image_height(array), (int)get_image_array_size(array),
			get_image_channel_order(array) == CLK_R, get_image_channel_data_type(array) == CLK_FLOAT);
	}`
	args := []any{
		make([]byte, 64),
		newTestImage(imageFormat{orderBGRA, unorm8}, 2, 3, 4, 1).argument(),
		newTestImage(imageFormat{orderR, floatChannel}, 5, 6, 1, 7).argument(),
	}
	onBothEngines(t, source, launch{global: []int{1}, args: args}, func(engine string, buffers [][]byte) {
		assert.Equal(t, []uint64{2, 3, 4, 0, 2, 3, 4, 1, 1, 5, 6, 5, 6, 7, 1, 1}, clInt.unpack(buffers[0]), engine)
	})
}
