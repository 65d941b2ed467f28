package conformance

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
)

func TestProgramVariablesStartWithTheirInitializers(t *testing.T) {
	const source = `
		typedef struct Node { int value; struct Node* next; } Node;
		extern Node first;
		Node second = {2, &first}, first = {1, &second};
		int tentative, tentative = 3, tentative;
		static global short zeros[1000];
		constant char* text = "text";
		global int* constant fixed = &tentative;
		int* literal = (int[]){4, 5};
		Node copied = (Node){6, &first};
		char aligned __attribute__((aligned(4096)));
		kernel void run(global int* out) {
			static const int squares[] = {0, 1, 4, 9};
			const int values[] = {
				first.next->value, first.next->next->value, *fixed, zeros[999], ++literal[1], copied.value, (size_t)&aligned % 4096, squares[out[0]],
			};
			for (int i = 0; i < 8; i++) out[i] = values[i];
			printf("%s\n", text);
		}`
	out := []int32{3, 7: 0}
	printed := kerneltest.Launch{Module: buildModule(t, source, "-cl-std=CL3.0"), Global: []uint64{1}}.Compare(t, out)
	assert.Equal(t, []int32{2, 1, 3, 0, 6, 6, 0, 9}, out)
	assert.Equal(t, "text\n", printed)
}

// The launches alternate between the engines, and follow pointers that the other one stored.
func TestProgramVariablesOutliveLaunchesAndCrossUnits(t *testing.T) {
	var objects []*clc.Program
	for _, source := range []string{`
		atomic_int total = ATOMIC_VAR_INIT(100);
		constant int steps[] = {1, 2};
		constant int* step;
		atomic_int* target;
		static int own = 7;
		int next(void) { static int calls; return ++calls + own; }
		kernel void aim(global int* out) { if (get_global_id(0) == 0) target = &total, step = steps + 1, *out = next(); }`, `
		extern atomic_int total, *target;
		extern constant int* step;
		static int own = 1000;
		int next(void);
		kernel void add(global int* out) { atomic_fetch_add(target, *step); }
		kernel void report(global int* out) { if (get_global_id(0) == 0) *out = atomic_load(&total) + own; }`,
	} {
		object, err := clc.Compile([]byte(source), "-cl-std=CL3.0 -Werror", nil)
		require.NoError(t, err)
		objects = append(objects, object)
	}
	linked, err := clc.Link("", objects...)
	require.NoError(t, err)
	executor := exec.New(exec.Config{})
	defer executor.Close()
	stages := []exec.Stage{exec.Machine, exec.Optimized}
	for first := range stages { // a new load starts afresh
		program, out := executor.Load(linked.Module()), make([]byte, 4)
		var results []uint32
		for i, name := range []string{"aim", "add", "add", "aim", "report"} {
			launch := &exec.Launch{Dims: 1, Global: [3]uint64{50}, Args: []exec.Arg{exec.BufferArg(exec.Borrow(out))}}
			launch.Tuning.Stage = stages[(first+i)%2]
			require.NoError(t, program.Kernel(name).Run(t.Context(), launch))
			results = append(results, binary.LittleEndian.Uint32(out))
		}
		assert.Equal(t, []uint32{8, 8, 8, 9, 1300}, results)
		program.Close()
	}
}

func TestInterpreterNamesAnOverrunVariable(t *testing.T) {
	module := buildModule(t, "int a[4], b[4]; kernel void run(int i) { b[0] = 1; a[i] = 1; }", "-cl-std=CL3.0")
	_, err := kerneltest.Launch{Module: module, Global: []uint64{1}}.Try(kerneltest.Reference, int32(4))
	assert.ErrorContains(t, err, "at offset 16 of a, which has 16")
}
