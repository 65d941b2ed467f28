package conformance

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/conformance/internal/kerneltest"
)

// Constants that appear only after inlining, or with the launch, must not change a result either.
func TestEnginesAgreeUnderFastMath(t *testing.T) {
	const source = `
		float over(float x, float y) { return x / y; }
		float times(float x, float y) { return x * y; }
		float plus(float x, float y) { return x + y; }
		float blend(float x, float y, float z) { return x * y + z; }
		kernel void run(global float8* out, global const float* in) {
			float x = in[get_global_id(0)];
			float2 pair = (float2)x / (float2)(3, 7);
			out[get_global_id(0)] = (float8)(x / 10, over(x, 10), x / get_local_size(0), pair.y,
				times(x, 0), plus(x, 0), blend(x, 0, 1), blend(x, -1.5f, 0));
		}`
	in := []float32{0, float32(math.Copysign(0, -1)), -2, float32(math.Inf(1))}
	for len(in) < 48 {
		in = append(in, float32(len(in)))
	}
	launch := kerneltest.Launch{Module: buildModule(t, source, "-cl-fast-relaxed-math"), Global: []uint64{48}, Local: []uint64{24}}
	out := make([]float32, 8*len(in))
	launch.Compare(t, out, in)
	assert.Equal(t, []float32{in[9] * 0.1, in[9] / 10}, out[8*9:][:2])
	assert.NotEqual(t, out[8*9], out[8*9+1])
}
