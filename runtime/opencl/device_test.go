package opencl

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/khr"
)

func encoded(value any, err error) []byte {
	out := make([]byte, 1+must(Answer(must(value, err), nil, 0)))
	return out[:must(Answer(value, pointer(out), uint64(len(out))))]
}

func TestDeviceAnswersEveryQuery(t *testing.T) {
	f := newFixture(t)
	for name := uint32(khr.DEVICE_TYPE); name <= khr.DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR; name++ {
		value, err := f.device.Info(name)
		require.NoError(t, err)
		assert.NoError(t, errorOf(Answer(value, nil, 0)), "%#x", name)
	}
}

func TestAnswer(t *testing.T) {
	f := newFixture(t)
	f.device.Bind(&testHandle{address: 0x1234})
	assert.Equal(t, []byte("Weft\x00"), encoded(f.platform.Info(khr.PLATFORM_NAME)))
	assert.Equal(t, []byte{1, 0, 0, 0}, encoded(f.device.Info(khr.DEVICE_AVAILABLE)))
	assert.Equal(t, []byte{0x34, 0x12, 0, 0, 0, 0, 0, 0}[:pointerSize], encoded(f.context.Info(khr.CONTEXT_DEVICES)))
	assert.Equal(t, make([]byte, pointerSize), encoded(f.device.Info(khr.DEVICE_PARENT_DEVICE)))
	assert.Empty(t, encoded(f.context.Info(khr.CONTEXT_PROPERTIES)))
	assert.Len(t, encoded(f.device.Info(khr.DEVICE_OPENCL_C_ALL_VERSIONS)), 6*68)
	assertCode(t, khr.INVALID_VALUE, errorOf(Answer("Weft", pointer(make([]byte, 4)), 4)))
}

func TestConfigFromEnv(t *testing.T) {
	t.Setenv("WEFT_DEVICE_TYPE", "gpu")
	p := NewPlatform(must(ConfigFromEnv()))
	defer p.Close()
	assert.Equal(t, uint64(khr.DEVICE_TYPE_GPU), must(must(p.FindDevice(khr.DEVICE_TYPE_GPU)).Info(khr.DEVICE_TYPE)))
	assertCode(t, khr.DEVICE_NOT_FOUND, errorOf(p.FindDevice(khr.DEVICE_TYPE_CPU)))

	for _, name := range []string{"WEFT_LOG", "WEFT_DEVICE_TYPE", "WEFT_DEBUG", "WEFT_ENGINE"} {
		t.Setenv(name, "wrong")
		assert.ErrorContains(t, errorOf(ConfigFromEnv()), name)
	}
}

func TestUnknownDeviceTypesAreIgnored(t *testing.T) {
	p := newFixture(t).platform
	for _, types := range []uint64{1<<64 - 1, 1<<31 - 1, 1<<32 | khr.DEVICE_TYPE_CPU} {
		assert.Same(t, p.Device(), must(p.FindDevice(types)))
	}
	assertCode(t, khr.DEVICE_NOT_FOUND, errorOf(p.FindDevice(1<<5|khr.DEVICE_TYPE_GPU)))
}

func TestSubDevices(t *testing.T) {
	f := newFixture(t)
	parts := make([]*Device, 2)
	assert.Equal(t, 2, must(f.device.Partition(hostList(khr.DEVICE_PARTITION_BY_COUNTS, 1, 3, 0, 0), parts)))
	assert.Equal(t, uint32(3), must(parts[1].Info(khr.DEVICE_MAX_COMPUTE_UNITS)))
	assert.Equal(t, []uintptr{khr.DEVICE_PARTITION_BY_COUNTS, 1, 3, 0, 0}, must(parts[1].Info(khr.DEVICE_PARTITION_TYPE)))
	assert.Equal(t, 3, must(parts[1].Partition(hostList(khr.DEVICE_PARTITION_EQUALLY, 1, 0), nil)))

	c := must(f.platform.NewContext(nil, parts))
	program := must(c.NewProgram([][]byte{[]byte("kernel void k() {}")}))
	require.NoError(t, program.Build(parts[:1], ""))
	k := must(program.NewKernel(new("k")))
	assert.NoError(t, errorOf(must(c.NewQueue(parts[0], 0)).Task(k, blocking)))
	assertCode(t, khr.INVALID_PROGRAM_EXECUTABLE, errorOf(must(c.NewQueue(parts[1], 0)).Task(k, blocking)))
	assertCode(t, khr.INVALID_DEVICE, errorOf(c.NewQueue(f.device, 0)))

	family := must(must(f.platform.NewContext(nil, []*Device{parts[0], f.device})).NewProgram([][]byte{{}}))
	require.NoError(t, family.Build([]*Device{f.device}, ""))
	assert.Equal(t, int32(khr.BUILD_SUCCESS), must(family.BuildInfo(parts[0], khr.PROGRAM_BUILD_STATUS)))
}
