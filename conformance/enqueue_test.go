package conformance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/ir"
)

const enqueueMacros = `#define Q get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT
#define ONE Q, ndrange_1D(1)
`

func oneItem(t *testing.T, source string) kerneltest.Launch {
	program, err := clc.Build([]byte(enqueueMacros+source), "-cl-std=CL3.0 -Werror")
	require.NoError(t, err)
	for _, f := range program.Module().Funcs {
		require.NoError(t, ir.Verify(f))
	}
	return kerneltest.Launch{Module: program.Module(), Global: []uint64{1}}
}

// expectInts runs one work-item of a kernel whose argument is zeroed ints.
func expectInts(t *testing.T, want []int32, source string) {
	t.Helper()
	launch := oneItem(t, source)
	for _, mode := range testedModes() {
		got := make([]int32, len(want))
		_, err := launch.Try(mode, got)
		require.NoError(t, err, mode)
		assert.Equal(t, want, got, mode)
	}
}

func TestBlocksCaptureWhenTheyAreMade(t *testing.T) {
	expectInts(t, []int32{21, 1, 8, 44, 12, 6}, `typedef struct { int a[2]; bool b; float4 v; } S;
	int (^twice)(int) = ^(int x) { return 2 * x; };
	kernel void k(global int* out) {
		int factor = 3, array[2] = {0, 1};
		S s = {{0, 1}, true, (float4)4};
		int (^times)(int) = ^(int x) { return x * factor; }, (^same)(int) = times;
		int (^member)(void) = ^{ return s.a[1] * s.b; }, (^element)(void) = ^int { return array[1]; };
		factor = s.a[1] = array[1] = 8;
		out[0] = same(7), out[1] = member(), out[2] = element();
		out[3] = ^(int x) { return ^{ return twice(x) + factor * (int)s.v.w; }(); }(6);
		out[4] = ^S(S t) { t.a[0] = 12; return t; }(s).a[0];
		for (int i = 1; i <= 3; i++)
			^{ out[5] += i; }();
	}`)
}

func TestChildrenGetTheirRangeAndLocalMemory(t *testing.T) {
	expectInts(t, []int32{2, 1, 0, 5, 4, 3, 6, 2, 210, 211, 220, 221}, `kernel void k(global int* out) {
		enqueue_kernel(Q, ndrange_1D(7, 3), ^(local void* unused, local int* tile) {
			tile[get_local_id(0)] = get_global_id(0);
			barrier(CLK_LOCAL_MEM_FENCE);
			out[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
		}, 1u, 3 * sizeof(int));
		size_t offset[] = {0, 1}, size[] = {2, 2}, group[] = {1, 2};
		enqueue_kernel(Q, ndrange_2D(offset, size, group), ^{
			out[8 + get_global_linear_id()] = 100 * get_work_dim() + 10 * get_global_id(1) + get_global_id(0);
		});
		out[7] = get_kernel_sub_group_count_for_ndrange(ndrange_1D(90, 9), ^{});
	}`)
}

func TestChildrenUseTheirParentsPointers(t *testing.T) {
	expectInts(t, []int32{30, 5, 'i'}, `constant int table[] = {10, 20, 30};
	global int variable;
	kernel void k(global int* out) {
		constant int* entry = table + 1;
		global int* counter = &variable;
		constant char* text = "hi";
		*counter = 5;
		enqueue_kernel(ONE, ^{ enqueue_kernel(ONE, ^{ out[0] = entry[1], out[1] = *counter, out[2] = text[1]; }); });
	}`)
}

func TestEventsOrderCommandsWithTheirDescendants(t *testing.T) {
	expectInts(t, []int32{1234, 1, 1}, `global ulong early[2], late[2];
	#define STEP(n) (*out = *out * 10 + n)
	kernel void k(global int* out) {
		clk_event_t gate = create_user_event(), first, marker;
		enqueue_kernel(ONE, 1, &gate, &first, ^{ STEP(2); enqueue_kernel(ONE, ^{ enqueue_kernel(ONE, ^{ STEP(3); }); }); });
		capture_event_profiling_info(first, CLK_PROFILING_COMMAND_EXEC_TIME, early);
		enqueue_marker(get_default_queue(), 1, &first, &marker);
		enqueue_kernel(ONE, 1, &marker, NULL, ^{
			STEP(4);
			capture_event_profiling_info(first, CLK_PROFILING_COMMAND_EXEC_TIME, late);
			out[1] = early[0] > 0 && early[1] > early[0] && late[0] == early[0] && late[1] == early[1];
			release_event(first);
		});
		enqueue_kernel(ONE, ^{ STEP(1); set_user_event_status(gate, CL_COMPLETE); release_event(gate); });
		retain_event(marker);
		release_event(marker);
		out[2] = is_valid_event(marker) && !is_valid_event(CLK_NULL_EVENT) && marker != first;
		release_event(marker);
	}`)
}

// The tree has more events, and more commands, than can exist at one time.
func TestQueueAndEventsAreReused(t *testing.T) {
	launch, got := oneItem(t, `void spread(global int* out, int depth) {
		if (depth == 0)
			return (void)atomic_inc(out);
		for (int i = 0; i < 52; i++) {
			clk_event_t done;
			if (enqueue_kernel(ONE, 0, NULL, &done, ^{ spread(out, depth - 1); }) == CLK_SUCCESS)
				release_event(done);
		}
	}
	kernel void k(global int* out) { spread(out, 3); }`), []int32{0}
	_, err := launch.Try(kerneltest.Mode{}, got)
	require.NoError(t, err)
	assert.Equal(t, int32(52*52*52), got[0])
}

func TestEnqueueSaysWhyItFails(t *testing.T) {
	expectInts(t, []int32{-102, -160, -160, -57, -57, -51, -5, 0}, `kernel void k(global int* out) {
		clk_event_t none = CLK_NULL_EVENT;
		void (^spoil)(void) = ^{ out[7] = 1; };
		void (^sized)(local void*) = ^(local void* p) { out[7] = 1; };
		out[0] = enqueue_kernel(CLK_NULL_QUEUE, 0, ndrange_1D(1), spoil);
		out[1] = enqueue_kernel(Q, ndrange_1D(1 << 20, get_kernel_work_group_size(spoil) + 1), spoil);
		out[2] = enqueue_kernel(Q, ndrange_1D(ULONG_MAX, 2, 1), spoil);
		out[3] = enqueue_kernel(ONE, 1, &none, NULL, spoil);
		out[4] = enqueue_marker(get_default_queue(), 1, NULL, &none);
		out[5] = enqueue_kernel(ONE, sized, 0);
		out[6] = enqueue_kernel(ONE, sized, 1 << 30);
	}`)
}

func TestAFullQueueRunsWhatItTook(t *testing.T) {
	launch, got := oneItem(t, `kernel void k(global int* out) {
		struct { long16 ballast[64]; } big = {1};
		while ((out[0] = enqueue_kernel(ONE, ^{ out[2] += big.ballast[0].x; })) == CLK_SUCCESS)
			out[1]++;
	}`), make([]int32, 3)
	_, err := launch.Try(kerneltest.Mode{}, got)
	require.NoError(t, err)
	assert.Equal(t, []int32{-161, got[1], got[1]}, got)
	assert.InEpsilon(t, feature.DeviceQueueSize/8192, got[1], 0.05)
}

func TestWhatGoesWrongInAChildFailsTheLaunch(t *testing.T) {
	for body, message := range map[string]string{
		"enqueue_kernel(ONE, ^{ out[1L << 45] = 1; });":                                   ":3:",
		"enqueue_kernel(ONE, 1, &e, NULL, ^{ *out = 1; });":                               "can never complete",
		"enqueue_kernel(ONE, 1, &e, NULL, ^{ *out = 1; }); set_user_event_status(e, -9);": "status -9",
		"set_user_event_status(e, 0); set_user_event_status(e, 0);":                       "whose status is set",
	} {
		launch := oneItem(t, "kernel void k(global int* out) { clk_event_t e = create_user_event(); "+body+" }")
		for _, mode := range testedModes() {
			out := []int32{0}
			_, err := launch.Try(mode, out)
			assert.ErrorContains(t, err, message, mode)
			assert.Zero(t, out[0])
		}
	}
}

func TestBlocksOfSeveralUnitsLink(t *testing.T) {
	compile := func(source string) *clc.Program {
		object, err := clc.Compile([]byte(enqueueMacros+source), "-cl-std=CL3.0", nil)
		require.NoError(t, err)
		return object
	}
	program, err := clc.Link("",
		compile("void k(global int*); void a(global int* p) { enqueue_kernel(ONE, ^{ if ((*p *= 2) < 10) k(p); }); }"),
		compile("void a(global int*); kernel void k(global int* p) { enqueue_kernel(ONE, ^{ ++*p; a(p); }); }"))
	require.NoError(t, err)
	out := []int32{0}
	kerneltest.Launch{Module: program.Module(), Global: []uint64{1}}.Run(t, out)
	assert.Equal(t, int32(14), out[0])
}
