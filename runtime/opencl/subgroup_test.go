package opencl

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/internal/testenv"
)

func subGroupInfo(k *Kernel, name uint32, room uint64, input ...uintptr) (any, error) {
	return k.SubGroupInfo(nil, false, SubGroupQuery{name, pointer(input), uint64(pointerSize * len(input)), room * pointerSize})
}

func TestSubGroupInfo(t *testing.T) {
	f := newFixture(t)
	free, fixed := f.kernel("kernel void k() {}"), f.kernel("kernel __attribute__((reqd_work_group_size(24, 1, 1))) void k() {}")
	assert.Equal(t, uintptr(8), must(subGroupInfo(free, khr.KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 1, 100)))
	assert.Equal(t, uintptr(4), must(subGroupInfo(free, khr.KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 1, 3, 5, 2)))
	assert.Equal(t, uintptr(512), must(subGroupInfo(free, khr.KERNEL_MAX_NUM_SUB_GROUPS, 1)))
	assert.Equal(t, uintptr(3), must(subGroupInfo(fixed, khr.KERNEL_MAX_NUM_SUB_GROUPS, 1)))

	const localSize = khr.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT
	assert.Equal(t, []uintptr{40, 1}, must(subGroupInfo(free, localSize, 2, 5)))
	assert.Equal(t, []uintptr{0, 0, 0}, must(subGroupInfo(free, localSize, 3, 513)))
	assert.Equal(t, []uintptr{24}, must(subGroupInfo(fixed, localSize, 1, 3)))
	assert.Equal(t, []uintptr{0}, must(subGroupInfo(fixed, localSize, 1, 2)))

	assertCode(t, khr.INVALID_VALUE, errorOf(subGroupInfo(free, localSize, 1, 1, 1)))
	assertCode(t, khr.INVALID_VALUE, errorOf(subGroupInfo(free, khr.KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 1)))
	assertCode(t, khr.INVALID_VALUE, errorOf(subGroupInfo(free, khr.KERNEL_NUM_ARGS, 1)))
	assertCode(t, khr.INVALID_KERNEL, errorOf(subGroupInfo(nil, khr.KERNEL_MAX_NUM_SUB_GROUPS, 1)))
}

func TestAttributesOfAllDeclarationsCount(t *testing.T) {
	k := newFixture(t).kernel(`kernel __attribute__((reqd_work_group_size(24, 1, 1))) void k();
		kernel __attribute__((intel_reqd_sub_group_size(8))) void k() {}`)
	assert.Equal(t, "reqd_work_group_size(24,1,1) intel_reqd_sub_group_size(8)", must(k.Info(khr.KERNEL_ATTRIBUTES)))
	assert.Equal(t, [3]uint64{24, 1, 1}, k.requiredLocalSize())
}

// countsSubGroups stores the number of sub-groups that the launch asked for.
const countsSubGroups = `
	OpCapability Addresses
	OpCapability Kernel
	OpCapability SubgroupDispatch
	OpMemoryModel Physical64 OpenCL
	OpEntryPoint Kernel %k "k" %count
	OpExecutionMode %k SubgroupSize 8
	MODE
	OpDecorate %count BuiltIn NumEnqueuedSubgroups
	OpDecorate %wanted SpecId 0
	%void = OpTypeVoid
	%int = OpTypeInt 32 0
	%wanted = OpSpecConstant %int 1
	%input = OpTypePointer Input %int
	%global = OpTypePointer CrossWorkgroup %int
	%signature = OpTypeFunction %void %global
	%count = OpVariable %input Input
	%k = OpFunction %void None %signature
	%out = OpFunctionParameter %global
	%entry = OpLabel
	%n = OpLoad %int %count
	OpStore %out %n
	OpReturn
	OpFunctionEnd`

func (f *fixture) kernelWithSubGroups(t *testing.T, mode, options string) *Kernel {
	p := must(f.context.NewProgramWithIL(testenv.AssembleSPIRV(t, strings.Replace(countsSubGroups, "MODE", mode, 1))))
	require.NoError(t, p.SetSpecializationConstant(0, []byte{3, 0, 0, 0}))
	require.NoError(t, p.Build(nil, options))
	k := must(p.NewKernel(new("k")))
	t.Cleanup(func() { assert.NoError(t, errors.Join(Release(k), Release(p))) })
	return k
}

func TestSubGroupsThatCannotBeHadFailTheBuild(t *testing.T) {
	f := newFixture(t)
	programs := map[string]*Program{
		"kernel 'k' cannot run: it needs sub-groups of 12": must(f.context.NewProgram([][]byte{
			[]byte("kernel __attribute__((intel_reqd_sub_group_size(12))) void k() {}"),
		})),
	}
	for message, mode := range map[string]string{
		"needs 513 sub-groups":              "OpExecutionMode %k SubgroupsPerWorkgroup 513",
		"[17 1 1] do not have 2 sub-groups": "OpExecutionMode %k SubgroupsPerWorkgroup 2\nOpExecutionMode %k LocalSize 17 1 1",
		"needs sub-groups of 24":            "OpExecutionMode %k SubgroupSize 24",
	} {
		programs[message] = must(f.context.NewProgramWithIL(testenv.AssembleSPIRV(t, strings.Replace(countsSubGroups, "MODE", mode, 1))))
	}
	for message, p := range programs {
		assertCode(t, khr.BUILD_PROGRAM_FAILURE, p.Build(nil, ""))
		assert.Contains(t, f.buildInfo(p, khr.PROGRAM_BUILD_LOG), message)
		require.NoError(t, Release(p))
	}
}

func TestStoredKernelWithOtherSubGroupsFailsOnlyItsLaunch(t *testing.T) {
	f := newFixture(t)
	binary := must(os.ReadFile("../../clc/testdata/format1-subgroups.bin"))
	p := must(f.context.NewProgramWithBinary([]*Device{f.device}, [][]byte{binary}, nil))
	require.NoError(t, p.Build(nil, ""))
	plain, odd := must(p.NewKernel(new("plain"))), must(p.NewKernel(new("odd")))
	result := []int32{0}
	out := must(f.context.NewBuffer(nil, khr.MEM_USE_HOST_PTR, 4, pointer(result)))
	require.NoError(t, errors.Join(plain.SetObject(0, out), odd.SetObject(0, out)))
	require.NoError(t, errorOf(f.queue.Task(plain, blocking)))
	assertCode(t, khr.INVALID_OPERATION, errorOf(f.queue.Task(odd, blocking)))
	assert.EqualValues(t, 5, result[0])
	require.NoError(t, errors.Join(Release(plain), Release(odd), Release(p)))
}

func TestRequiredNumberOfSubGroups(t *testing.T) {
	f := newFixture(t)
	for _, mode := range []string{"OpExecutionMode %k SubgroupsPerWorkgroup 3", "OpExecutionModeId %k SubgroupsPerWorkgroupId %wanted"} {
		k, uniform := f.kernelWithSubGroups(t, mode, ""), f.kernelWithSubGroups(t, mode, "-cl-uniform-work-group-size")
		assert.Equal(t, uintptr(3), must(subGroupInfo(k, khr.KERNEL_COMPILE_NUM_SUB_GROUPS, 1)))
		assert.Equal(t, uintptr(3), must(subGroupInfo(k, khr.KERNEL_MAX_NUM_SUB_GROUPS, 1)))
		assert.Equal(t, uintptr(24), must(k.WorkGroupInfo(nil, false, khr.KERNEL_WORK_GROUP_SIZE)))
		assert.Equal(t, []uintptr{24}, must(subGroupInfo(k, khr.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 1, 3)))
		assert.Equal(t, []uintptr{0}, must(subGroupInfo(k, khr.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 1, 2)))

		count := []uint32{0}
		out := must(f.context.NewBuffer(nil, khr.MEM_USE_HOST_PTR, 4, pointer(count)))
		require.NoError(t, errors.Join(k.SetObject(0, out), uniform.SetObject(0, out)))
		for _, c := range []struct {
			kernel        *Kernel
			global, local *uint64
			valid         bool
		}{
			{k, list(48, 2), list(24, 1), true}, {k, list(34, 2), list(17, 1), true}, {k, list(48, 2), list(12, 2), true},
			{k, list(48, 2), list(16, 1), false}, {k, list(50, 2), list(25, 1), false},
			{k, list(4096, 1), nil, true}, {uniform, list(4096, 1), nil, false}, {uniform, list(4, 25), nil, true}, {uniform, list(38, 1), nil, true},
		} {
			count[0] = 0
			if _, err := f.queue.NDRange(c.kernel, Range{Dims: 2, Global: c.global, Local: c.local}, blocking); c.valid {
				require.NoError(t, err)
				assert.EqualValues(t, 3, count[0])
			} else {
				assertCode(t, khr.INVALID_WORK_GROUP_SIZE, err)
			}
		}
		assertCode(t, khr.INVALID_WORK_GROUP_SIZE, errorOf(f.queue.Task(k, blocking)))
	}
}

func TestSuggestedLocalSizeIsThatOfALaunch(t *testing.T) {
	f := newFixture(t)
	const byColumns = "ulong s = 0; for (int i = 0; i < out[2]; i++) s += out[(x + i) * 960 + y]; out[10000 + x * 960 + y] = s;"
	for _, c := range []struct{ attribute, work string }{{"", ""}, {"__attribute__((reqd_work_group_size(5, 3, 1)))", ""}, {"", byColumns}} {
		k := f.kernel(c.attribute + "kernel void k(global ulong* out) { int x = get_global_id(0), y = get_global_id(1);" + c.work +
			"if (x + y == 0) out[0] = get_local_size(0), out[1] = get_local_size(1); }")
		used, suggested, global := make([]uint64, 20000), []uintptr{0, 0, 77}, list(10, 960)
		assertCode(t, khr.INVALID_KERNEL_ARGS, f.queue.SuggestLocalSize(k, Range{Dims: 2, Global: global}, &suggested[0]))
		require.NoError(t, k.SetObject(0, must(f.context.NewBuffer(nil, khr.MEM_USE_HOST_PTR, 8*20000, pointer(used)))))
		require.NoError(t, f.queue.SuggestLocalSize(k, Range{Dims: 2, Global: global}, &suggested[0]))
		must(f.queue.NDRange(k, Range{Dims: 2, Global: global}, blocking))
		assert.Equal(t, []uintptr{uintptr(used[0]), uintptr(used[1]), 77}, suggested)

		assertCode(t, khr.INVALID_VALUE, f.queue.SuggestLocalSize(k, Range{Dims: 2, Global: global}, nil))
		assertCode(t, khr.INVALID_GLOBAL_WORK_SIZE, f.queue.SuggestLocalSize(k, Range{Dims: 2, Global: list(10, 0)}, &suggested[0]))
		assertCode(t, khr.INVALID_WORK_DIMENSION, f.queue.SuggestLocalSize(k, Range{Dims: 4, Global: global}, &suggested[0]))
	}
}

func TestDeviceKeepsItsUUID(t *testing.T) {
	device := newFixture(t).device
	assert.Equal(t, "babd4f0207658af0bfc566a30f896845", fmt.Sprintf("%x", must(device.Info(khr.DEVICE_UUID_KHR))))
	assert.NotEqual(t, must(device.Info(khr.DEVICE_UUID_KHR)), must(device.Info(khr.DRIVER_UUID_KHR)))
}
