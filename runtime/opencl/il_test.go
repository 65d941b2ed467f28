package opencl

import (
	"os"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/internal/khr"
)

// The module's kernel multiplies by the specialization constant 0, an int.
func TestProgramFromSPIRV(t *testing.T) {
	f, module := newFixture(t), must(os.ReadFile("testdata/scale.spv"))
	p := must(f.context.NewProgramWithIL(module))
	defer func() { assert.NoError(t, Release(p)) }()
	assertCode(t, khr.INVALID_VALUE, errorOf(f.context.NewProgramWithIL(module[:len(module)-1])))
	assertCode(t, khr.INVALID_VALUE, p.SetSpecializationConstant(0, nil))
	assertCode(t, khr.INVALID_SPEC_ID, p.SetSpecializationConstant(1, []byte{1}))

	require.NoError(t, p.SetSpecializationConstant(0, []byte{7, 0, 0, 0}))
	require.NoError(t, p.Build(nil, ""))
	assert.Regexp(t, `mul i32 %\S+, 7\n`, p.builds[0].binary.Module().String())
	for _, language := range []string{"-cl-std=CLC++", "-cl-std=clc++2021", "-cl-std=CL1.2"} {
		require.NoError(t, p.Compile(nil, language, nil, nil))
		require.NoError(t, Release(must(f.context.Link(nil, language, []*Program{p}))))
		require.NoError(t, p.Build(nil, language))
		assert.False(t, must(clc.Load(p.builds[0].binary.Binary())).UniformWorkGroups())
	}
	assert.Equal(t, module, must(p.Info(khr.PROGRAM_IL)))
	assert.Empty(t, must(p.Info(khr.PROGRAM_SOURCE)))

	first := must(f.device.Info(khr.DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS)).([]uintptr)[0]
	assert.Equal(t, "OpenCL.std\x00", unsafe.String(*(**byte)(unsafe.Pointer(&first)), 11))
}
