package opencl

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/khr"
)

func (f *fixture) buildInfo(p *Program, name uint32) any { return must(p.BuildInfo(f.device, name)) }

// result runs a program's kernel k(global int *).
func (f *fixture) result(p *Program) int32 {
	k, out := must(p.NewKernel(new("k"))), []int32{0}
	require.NoError(f, k.SetObject(0, must(f.context.NewBuffer(nil, khr.MEM_USE_HOST_PTR, 4, pointer(out)))))
	must(f.queue.Task(k, blocking))
	require.NoError(f, Release(k))
	return out[0]
}

func (f *fixture) reload(p *Program) *Program {
	binary := make([]byte, must(p.Info(khr.PROGRAM_BINARY_SIZES)).([]uintptr)[0])
	must(Answer(must(p.Info(khr.PROGRAM_BINARIES)), pointer([]unsafe.Pointer{pointer(binary)}), 8))
	return must(f.context.NewProgramWithBinary([]*Device{f.device}, [][]byte{binary}, nil))
}

func TestRebuild(t *testing.T) {
	f := newFixture(t)
	p := must(f.context.NewProgram([][]byte{[]byte("kernel void k(global int *out)\x00"), []byte("{ *out = N; }")}))
	assert.Equal(t, int32(khr.BUILD_NONE), f.buildInfo(p, khr.PROGRAM_BUILD_STATUS))
	require.NoError(t, p.Build(nil, "-DN=1"))
	assert.EqualValues(t, 1, f.result(p))

	err := p.Build(nil, "")
	assert.True(t, Built(err))
	assert.ErrorContains(t, err, "'N'")
	assert.Contains(t, f.buildInfo(p, khr.PROGRAM_BUILD_LOG), "'N'")
	assert.Equal(t, int32(khr.BUILD_ERROR), f.buildInfo(p, khr.PROGRAM_BUILD_STATUS))
	assertCode(t, khr.INVALID_PROGRAM_EXECUTABLE, errorOf(p.Info(khr.PROGRAM_NUM_KERNELS)))

	require.NoError(t, p.Build(nil, "-DN=2"))
	assert.Equal(t, "-DN=2", f.buildInfo(p, khr.PROGRAM_BUILD_OPTIONS))
	assert.EqualValues(t, 2, f.result(p))
}

func TestCompileLinkAndReload(t *testing.T) {
	f := newFixture(t)
	caller := f.program("#include \"h\"\nkernel void k(global int *out) { *out = twice(21); }")
	callee := f.program("int twice(int x) { return 2 * x; }")
	require.NoError(t, caller.Compile(nil, argInfoOption, []*Program{f.program("int twice(int);"), f.program("#error")}, []string{"h", "h"}))
	require.NoError(t, callee.Compile(nil, "", nil, nil))

	failed, err := f.context.Link(nil, "", []*Program{caller})
	assertCode(t, khr.LINK_PROGRAM_FAILURE, err)
	assert.Contains(t, f.buildInfo(failed, khr.PROGRAM_BUILD_LOG), "twice")

	library := f.reload(must(f.context.Link(nil, "-create-library", []*Program{callee})))
	assert.Equal(t, uint32(khr.PROGRAM_BINARY_TYPE_LIBRARY), f.buildInfo(library, khr.PROGRAM_BINARY_TYPE))
	linked := must(f.context.Link(nil, "", []*Program{caller, library}))
	assert.Equal(t, "out", must(must(linked.NewKernel(new("k"))).ArgInfo(0, khr.KERNEL_ARG_NAME)))
	assert.EqualValues(t, 42, f.result(linked))

	loaded := f.reload(linked)
	assert.EqualValues(t, 42, f.result(loaded))
	require.NoError(t, loaded.Build(nil, ""))
	assert.EqualValues(t, 42, f.result(loaded))
}

func TestLocalMemoryCountsVariablesAndArguments(t *testing.T) {
	f := newFixture(t)
	k := f.kernel("kernel void k(local int *more) { local int own[32]; own[get_local_id(0)] = 1; *more = own[0]; }")
	k.SetLocal(0, 1000)
	clone := must(k.Clone())
	k.SetLocal(0, 8)
	assert.Equal(t, uint64(1128), must(clone.WorkGroupInfo(nil, false, khr.KERNEL_LOCAL_MEM_SIZE)))
}

func TestLocalArgumentMayBeEmpty(t *testing.T) {
	f := newFixture(t)
	k, out := f.kernel("kernel void k(global int *out, local int *unused) { *out = __OPENCL_VERSION__; }"), []int32{0}
	require.NoError(t, k.SetObject(0, must(f.context.NewBuffer(nil, khr.MEM_USE_HOST_PTR, 4, pointer(out)))))
	require.NoError(t, k.SetArg(1, 0, nil, nil))
	must(f.queue.Task(k, blocking))
	assert.EqualValues(t, 310, out[0])
}

func TestRequiredSizeIsTheKernelsLargestGroup(t *testing.T) {
	k := newFixture(t).kernel("kernel __attribute__((reqd_work_group_size(4, 2, 3))) void k() {}")
	assert.Equal(t, uintptr(24), must(k.WorkGroupInfo(nil, false, khr.KERNEL_WORK_GROUP_SIZE)))
}

func TestOptionsDecideWhetherGroupsMustBeUniform(t *testing.T) {
	f := newFixture(t)
	launch := func(options string) (int32, error) {
		k := f.kernelIn(options, "kernel void k(global int *out) { if (get_global_id(0) == 9) *out = get_local_size(0); }")
		out := []int32{0}
		require.NoError(t, k.SetObject(0, must(f.context.NewBuffer(nil, khr.MEM_USE_HOST_PTR, 4, pointer(out)))))
		_, err := f.queue.NDRange(k, Range{Dims: 1, Global: list(10), Local: list(4)}, blocking)
		return out[0], err
	}
	assert.EqualValues(t, 2, must(launch("-cl-std=CL3.0")))
	assertCode(t, khr.INVALID_WORK_GROUP_SIZE, errorOf(launch("-cl-std=CL3.0 -cl-uniform-work-group-size")))
	assertCode(t, khr.INVALID_WORK_GROUP_SIZE, errorOf(launch("-cl-std=CL1.2")))
}

func TestEachDeviceHasItsOwnVariables(t *testing.T) {
	f := newFixture(t)
	parts := make([]*Device, 2)
	must(f.device.Partition(hostList(khr.DEVICE_PARTITION_EQUALLY, 2, 0), parts))
	f.context = must(f.platform.NewContext(nil, parts))
	p := f.program("kernel void k(global int *out) { static int calls; *out = ++calls; }")
	require.NoError(t, p.Build(nil, "-cl-std=CL3.0"))
	var results []int32
	for _, device := range []*Device{parts[0], parts[0], parts[1]} {
		f.queue = must(f.context.NewQueue(device, 0))
		results = append(results, f.result(p))
	}
	assert.Equal(t, []int32{1, 2, 1}, results)
}

func TestEachBuildHasItsOwnVariables(t *testing.T) {
	f := newFixture(t)
	p := f.program("int counts[3] = {5}; const int steps[] = {1, 2}; kernel void k(global int *out) { *out = counts[0] += steps[*out]; }")
	require.NoError(t, p.Build(nil, "-cl-std=CL3.0"))
	assert.EqualValues(t, 12+8, f.buildInfo(p, khr.PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE))
	assert.Equal(t, []int32{6, 7, 6}, []int32{f.result(p), f.result(p), f.result(f.reload(p))})
	require.NoError(t, p.Build(nil, "-cl-std=CL3.0"))
	assert.EqualValues(t, 6, f.result(p))
}

func TestOptionsSurviveLinksAndBinaries(t *testing.T) {
	const source = "kernel void k(global int* out) { *out = enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{}); }"
	f := newFixture(t)
	own := func(p *Program, err error) *Program {
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, Release(p)) })
		return p
	}
	reload := func(p *Program) *Program {
		return own(f.context.NewProgramWithBinary([]*Device{f.device}, must(p.Info(khr.PROGRAM_BINARIES)).(Binaries), nil))
	}
	for step := range 5 {
		var options [5]string
		options[step] = " -g " + argInfoOption
		object := f.program(source)
		require.NoError(t, object.Compile(nil, `-cl-std=CL3.0 -D "X= -g "`+options[0]+` -I C:\`, nil, nil))
		library := own(f.context.Link(nil, "-create-library"+options[1], []*Program{reload(object)}))
		built := reload(own(f.context.Link(nil, options[2], []*Program{reload(library)})))
		require.NoError(t, built.Build(nil, options[3]))
		for _, p := range []*Program{built, reload(built)} {
			k, out := must(p.NewKernel(new("k"))), shared[int32](f, 1)
			require.NoError(t, f.run(k, 1, pointer(out)))
			const invalidQueue, enqueueFailure = -102, -101
			if _, err := k.ArgInfo(0, khr.KERNEL_ARG_NAME); step < 4 {
				assert.EqualValues(t, invalidQueue, out[0], "step %d", step)
				assert.NoError(t, err, "step %d", step)
			} else {
				assert.EqualValues(t, enqueueFailure, out[0])
				assertCode(t, khr.KERNEL_ARG_INFO_NOT_AVAILABLE, err)
			}
			require.NoError(t, Release(k))
		}
	}
}
