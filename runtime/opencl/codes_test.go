package opencl

import (
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/khr"
)

// assertCodes takes the calls that must fail with each code.
func assertCodes(t *testing.T, cases map[int32][]error) {
	for code, errs := range cases {
		for i, err := range errs {
			t.Run(CodeName(code)+"/"+strconv.Itoa(i), func(t *testing.T) { assertCode(t, code, err) })
		}
	}
}

func TestCodesOfPlatformCalls(t *testing.T) {
	f := newFixture(t)
	p, d, c := f.platform, f.device, f.context
	devices := []*Device{d}
	const sync = khr.CONTEXT_INTEROP_USER_SYNC
	assertCodes(t, map[int32][]error{
		khr.INVALID_DEVICE_TYPE: {errorOf(p.FindDevice(0)), errorOf(p.NewContextFromType(nil, 1<<20))},
		khr.DEVICE_NOT_FOUND:    {errorOf(p.FindDevice(khr.DEVICE_TYPE_GPU))},
		khr.INVALID_PLATFORM:    {errorOf(p.NewContext(hostList(khr.CONTEXT_PLATFORM, 0, 0), devices))},
		khr.INVALID_PROPERTY: {
			errorOf(p.NewContext(hostList(7, 0, 0), devices)), errorOf(p.NewContext(hostList(sync, 2, 0), devices)),
			errorOf(p.NewContext(hostList(sync, 0, sync, 0, 0), devices)),
		},
		khr.INVALID_DEVICE:                 {errorOf(p.NewContext(nil, []*Device{nil})), errorOf(c.NewQueue(newFixture(t).device, 0))},
		khr.DEVICE_PARTITION_FAILED:        {errorOf(d.Partition(hostList(khr.DEVICE_PARTITION_EQUALLY, 4, 0), nil))},
		khr.INVALID_DEVICE_PARTITION_COUNT: {errorOf(d.Partition(hostList(khr.DEVICE_PARTITION_BY_COUNTS, 3, 2, 0), nil))},
		khr.INVALID_OPERATION:              {Absent(c, "sharing with OpenGL")},
		khr.INVALID_VALUE: {
			errorOf(p.NewContext(nil, nil)), errorOf(d.Partition(nil, nil)), d.Timer(nil),
			errorOf(d.Partition(hostList(khr.DEVICE_PARTITION_EQUALLY, 1, 0), make([]*Device, 3))),
			errorOf(c.NewQueue(d, 1<<9)), errorOf(c.NewQueueWithProperties(d, list(khr.QUEUE_SIZE, 64, 0))),
			errorOf(c.NewSampler(1, khr.FILTER_LINEAR, khr.FILTER_LINEAR)), c.OnDestroy(nil),
			CheckCallback(false, true), CheckListOutput(0, true, true), CheckListOutput(1, false, false),
		},
	})
}

func TestCodesOfBufferCalls(t *testing.T) {
	f := newFixture(t)
	c, q := f.context, f.queue
	b, sealed, host := f.buffer(0, 512), f.buffer(khr.MEM_READ_ONLY|khr.MEM_HOST_NO_ACCESS, 512), pointer(make([]byte, 512))
	slice := func(of *Mem, flags, origin, size uint64) (*Mem, error) {
		return of.SubBuffer(flags, khr.BUFFER_CREATE_TYPE_REGION, &BufferRegion{origin, size})
	}
	sub := must(slice(b, 0, 128, 256))
	zero, box := Rect{Origin: &[3]uint64{}}, &[3]uint64{8, 2, 2}
	assertCodes(t, map[int32][]error{
		khr.INVALID_BUFFER_SIZE:          {errorOf(c.NewBuffer(nil, 0, 0, nil)), errorOf(c.NewBuffer(nil, 0, 1<<60, nil)), errorOf(slice(b, 0, 0, 0))},
		khr.INVALID_HOST_PTR:             {errorOf(c.NewBuffer(nil, 0, 8, host)), errorOf(c.NewBuffer(nil, khr.MEM_COPY_HOST_PTR, 8, nil))},
		khr.MISALIGNED_SUB_BUFFER_OFFSET: {errorOf(slice(b, 0, 4, 4))},
		khr.INVALID_MEM_OBJECT:           {errorOf(slice(sub, 0, 0, 4)), errorOf(q.ReadBuffer(nil, 0, 4, host, blocking)), errorOf(b.ImageInfo(khr.IMAGE_WIDTH))},
		khr.INVALID_CONTEXT:              {errorOf(newFixture(t).queue.ReadBuffer(b, 0, 4, host, blocking))},
		khr.MEM_COPY_OVERLAP:             {errorOf(q.CopyBuffer(b, b, 0, 3, 4, blocking)), errorOf(q.CopyBuffer(must(slice(b, 0, 0, 256)), sub, 130, 0, 4, blocking))},
		khr.INVALID_OPERATION: {
			errorOf(q.ReadBuffer(sealed, 0, 4, host, blocking)), errorOf(q.WriteBuffer(must(slice(sealed, 0, 0, 4)), 0, 4, host, blocking)),
			mapError(q.MapBuffer(sealed, khr.MAP_READ, 0, 4, blocking)),
		},
		khr.INVALID_VALUE: {
			errorOf(c.NewBuffer(nil, khr.MEM_READ_ONLY|khr.MEM_WRITE_ONLY, 8, nil)),
			errorOf(c.NewBuffer(nil, khr.MEM_USE_HOST_PTR|khr.MEM_COPY_HOST_PTR, 8, host)),
			errorOf(slice(b, 0, 384, 129)), errorOf(slice(sealed, khr.MEM_READ_WRITE, 0, 4)), errorOf(slice(sealed, khr.MEM_HOST_READ_ONLY, 0, 4)),
			errorOf(q.ReadBuffer(b, 8, math.MaxUint64-4, host, blocking)), errorOf(q.ReadBuffer(b, 0, 4, nil, blocking)),
			errorOf(q.ReadBufferRect(b, Rect{zero.Origin, 4, 0}, zero, box, host, blocking)),
			errorOf(q.ReadBufferRect(b, Rect{zero.Origin, 8, 20}, zero, box, host, blocking)),
			errorOf(q.ReadBufferRect(b, Rect{&[3]uint64{0, 0, 1 << 60}, 8, 16}, zero, box, host, blocking)),
			errorOf(q.CopyBufferRect(b, b, zero, Rect{&[3]uint64{0, 0, 4}, 8, 32}, box, blocking)),
			errorOf(q.FillBuffer(b, host, 3, 0, 6, blocking)), errorOf(q.FillBuffer(b, host, 4, 2, 8, blocking)),
			mapError(q.MapBuffer(b, 1<<9, 0, 4, blocking)),
			errorOf(q.Unmap(b, host, blocking)), errorOf(q.Migrate(nil, 0, blocking)),
		},
	})
}

func TestCodesOfImageCalls(t *testing.T) {
	f := newFixture(t)
	q, host := f.queue, pointer(make([]byte, 256))
	plane := ImageDesc{Type: khr.MEM_OBJECT_IMAGE2D, Width: 4, Height: 4}
	create := func(format ImageFormat, change func(*ImageDesc)) error {
		desc := plane
		change(&desc)
		return errorOf(f.context.NewImage(nil, 0, &format, &desc, nil))
	}
	im, same := f.image(rgba8, plane), func(*ImageDesc) {}
	zero, two := &[3]uint64{}, &[3]uint64{2, 2, 1}
	assertCodes(t, map[int32][]error{
		khr.INVALID_IMAGE_FORMAT_DESCRIPTOR: {create(ImageFormat{}, same), create(ImageFormat{khr.R, khr.UNORM_SHORT_565}, same)},
		khr.IMAGE_FORMAT_NOT_SUPPORTED:      {create(ImageFormat{khr.RGB, khr.UNORM_SHORT_565}, same)},
		khr.INVALID_IMAGE_SIZE: {
			create(rgba8, func(d *ImageDesc) { d.Width = 0 }), create(rgba8, func(d *ImageDesc) { d.Height = maxImageSize + 1 }),
			create(rgba8, func(d *ImageDesc) { d.Mem = f.buffer(0, 63) }),
		},
		khr.INVALID_IMAGE_DESCRIPTOR: {
			create(rgba8, func(d *ImageDesc) { d.RowPitch = 16 }), create(rgba8, func(d *ImageDesc) { d.MipLevels = 1 }),
			create(rgba8, func(d *ImageDesc) { d.Type = khr.MEM_OBJECT_IMAGE1D_BUFFER }),
		},
		khr.IMAGE_FORMAT_MISMATCH: {errorOf(q.CopyImage(im, f.image(ImageFormat{khr.R, khr.FLOAT}, plane), zero, zero, two, blocking))},
		khr.MEM_COPY_OVERLAP:      {errorOf(q.CopyImage(im, im, zero, &[3]uint64{1, 1, 0}, two, blocking))},
		khr.INVALID_MEM_OBJECT:    {errorOf(q.ReadBuffer(im, 0, 4, host, blocking)), errorOf(q.FillImage(f.buffer(0, 64), host, zero, two, blocking))},
		khr.INVALID_VALUE: {
			errorOf(q.ReadImage(im, &[3]uint64{3, 0, 0}, two, 0, 0, host, blocking)), errorOf(q.ReadImage(im, zero, &[3]uint64{2, 2, 0}, 0, 0, host, blocking)),
			errorOf(q.ReadImage(im, zero, two, 4, 0, host, blocking)), errorOf(q.CopyImageToBuffer(im, f.buffer(0, 16), zero, two, 1, blocking)),
			mapError(q.MapImage(im, khr.MAP_READ, zero, two, nil, nil, blocking)),
		},
	})
}

func TestCodesOfProgramAndKernelCalls(t *testing.T) {
	f := newFixture(t)
	c, q := f.context, f.queue
	k := f.kernel("kernel void k(global int *p, local int *l, int n, read_only image2d_t im, sampler_t s) {}")
	fixed := f.kernel("kernel __attribute__((reqd_work_group_size(4, 2, 1))) void k() {}")
	greedy, stale, released := f.kernel("kernel void k(local int *l) {}"), f.kernel("kernel void k(global int *p) {}"), f.buffer(0, 4)
	greedy.SetLocal(0, 1<<30)
	require.NoError(t, stale.SetObject(0, released))
	require.NoError(t, Release(released))
	free, word := f.kernel("kernel void k() {}"), pointer([]uint64{1})
	set := func(index uint32, o Object) error {
		return k.SetArg(index, pointerSize, word, func(uintptr) Object { return o })
	}
	launch := func(k *Kernel, r Range) error { return errorOf(q.NDRange(k, r, blocking)) }
	written := must(c.NewImage(nil, khr.MEM_WRITE_ONLY, &rgba8, &ImageDesc{Type: khr.MEM_OBJECT_IMAGE2D, Width: 1, Height: 1}, nil))
	assertCodes(t, map[int32][]error{
		khr.BUILD_PROGRAM_FAILURE:         {f.program("kernel void k() { x; }").Build(nil, "")},
		khr.COMPILE_PROGRAM_FAILURE:       {f.program("#error").Compile(nil, "", nil, nil)},
		khr.INVALID_BUILD_OPTIONS:         {f.program("").Build(nil, "-no-such")},
		khr.INVALID_COMPILER_OPTIONS:      {f.program("").Compile(nil, "-no-such", nil, nil)},
		khr.INVALID_BINARY:                {errorOf(c.NewProgramWithBinary(c.devices, [][]byte{{1, 2, 3}}, nil))},
		khr.INVALID_OPERATION:             {k.program.Build(nil, ""), errorOf(c.Link(nil, "", []*Program{k.program}))},
		khr.INVALID_PROGRAM_EXECUTABLE:    {errorOf(f.program("").NewKernel(new("k")))},
		khr.INVALID_KERNEL_NAME:           {errorOf(k.program.NewKernel(new("other")))},
		khr.INVALID_ARG_INDEX:             {set(5, nil), errorOf(k.ArgInfo(5, khr.KERNEL_ARG_NAME))},
		khr.KERNEL_ARG_INFO_NOT_AVAILABLE: {errorOf(k.ArgInfo(0, khr.KERNEL_ARG_NAME))},
		khr.INVALID_ARG_SIZE:              {k.SetArg(0, 2, word, nil), k.SetArg(2, 8, word, nil)},
		khr.INVALID_ARG_VALUE:             {set(1, nil), k.SetArg(2, 4, nil, nil), set(3, written)},
		khr.INVALID_MEM_OBJECT:            {set(0, nil), set(0, q), set(0, written), set(3, f.buffer(0, 4)), errorOf(q.Task(stale, blocking))},
		khr.INVALID_SAMPLER:               {set(4, nil), k.SetArg(4, pointerSize, nil, nil)},
		khr.INVALID_KERNEL_ARGS:           {errorOf(q.Task(k, blocking))},
		khr.OUT_OF_RESOURCES:              {errorOf(q.Task(greedy, blocking))},
		khr.INVALID_WORK_DIMENSION:        {launch(free, Range{}), launch(free, Range{Dims: 4})},
		khr.INVALID_GLOBAL_OFFSET:         {launch(free, Range{1, list(math.MaxUint64), list(1), nil})},
		khr.INVALID_WORK_ITEM_SIZE:        {launch(free, Range{1, nil, list(8192), list(8192)})},
		khr.INVALID_WORK_GROUP_SIZE: {
			launch(free, Range{1, nil, list(8), list(0)}), launch(free, Range{2, nil, list(128, 128), list(128, 128)}),
			launch(fixed, Range{2, nil, list(8, 8), list(2, 4)}), launch(fixed, Range{2, nil, list(6, 8), nil}),
		},
	})
}

func TestCodesOfEventCalls(t *testing.T) {
	f := newFixture(t)
	q := f.queue
	set, alien, marker := must(f.context.NewUserEvent()), must(newFixture(t).context.NewUserEvent()), must(q.Marker(withEvent))
	require.NoError(t, set.SetStatus(khr.COMPLETE))
	assertCodes(t, map[int32][]error{
		khr.INVALID_EVENT_WAIT_LIST:      {errorOf(q.Marker(Order{Wait: []*Event{}})), errorOf(q.Marker(after(nil)))},
		khr.INVALID_CONTEXT:              {errorOf(q.Marker(after(alien))), WaitForEvents([]*Event{set, alien})},
		khr.INVALID_EVENT:                {marker.SetStatus(khr.COMPLETE), WaitForEvents([]*Event{nil}), q.WaitForEvents([]*Event{nil})},
		khr.INVALID_OPERATION:            {set.SetStatus(khr.COMPLETE)},
		khr.PROFILING_INFO_NOT_AVAILABLE: {errorOf(set.ProfilingInfo(khr.PROFILING_COMMAND_END)), errorOf(marker.ProfilingInfo(khr.PROFILING_COMMAND_END))},
		khr.INVALID_VALUE: {
			alien.SetStatus(khr.RUNNING), WaitForEvents(nil), set.OnStatus(khr.QUEUED, func(int32) {}),
			set.OnStatus(khr.COMPLETE, nil), errorOf(q.OldMarker(false)),
		},
	})
}
