package conformance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
)

const contenders = 200

// contend runs a body in one work-group, in every mode of the compiler, and hands the words of `o` to check.
func contend(t *testing.T, body string, check func(mode kerneltest.Mode, o []int32)) {
	program, err := clc.Build([]byte(`
		#define CALL __attribute__((noinline))
		CALL bool try_lock(global int *lock) { return !atomic_xchg(lock, 1); }
		CALL void attempt(global int *lock, bool *got) { *got = !atomic_xchg(lock, 1); }
		CALL int peek(volatile global int *p) { return *p; }
		CALL int read(global int *p) { return *p; }
		#define COUNT (((volatile global int *)o)[0] += 1, mem_fence(CLK_GLOBAL_MEM_FENCE))
		#define BACK_OFF for (int j = 0; j < 16; j++) { s ^= s << 13; s ^= s >> 17; s ^= s << 5; } o[8] = s;
		CALL bool try_enter(global int *users) { if (!atomic_inc(users)) return true; atomic_dec(users); return false; }
		CALL void await(volatile global int *p, int turn, global int *o) { uint s = turn; for (int t = 0; t < 1000 && *p != turn; t++) { BACK_OFF } }
		kernel void k(global int *o) { int i = get_local_id(0); uint s = i; volatile global int *word = o + 2; global int *lock = o + 1;`+body+"}"), "-cl-std=CL2.0")
	require.NoError(t, err)
	launch := kerneltest.Launch{Module: program.Module(), Global: []uint64{contenders}, Local: []uint64{contenders}}
	for _, mode := range kerneltest.Modes() {
		o := make([]int32, 16+contenders)
		_, err := launch.Try(mode, o)
		require.NoError(t, err, mode)
		check(mode, o)
	}
}

func TestWaitsWithALimitLoseNothing(t *testing.T) {
	for name, body := range map[string]string{
		"break":                     "for (int t = 0; t < 100000; t++) if (!atomic_xchg(lock, 1)) { COUNT; atomic_xchg(lock, 0); break; }",
		"few tries":                 "for (int t = 0; t < 4; t++) if (!atomic_cmpxchg(lock, 0, 1)) { COUNT; atomic_xchg(lock, 0); break; }",
		"return":                    "for (int t = 1000; t > 0; t--) if (!(atomic_or(lock, 1) & 1)) { COUNT; atomic_and(lock, 0); return; }",
		"flag":                      "bool got = false; for (int t = 0; t < 100; t++) if (!got) got = !atomic_xchg(lock, 1); if (got) { COUNT; atomic_xchg(lock, 0); }",
		"call":                      "int t = 0; while (t < 1000 && !try_lock(lock)) t++; if (t < 1000) { COUNT; atomic_xchg(lock, 0); }",
		"out parameter":             "bool got = false; for (int t = 0; t < 1000 && !got; t++) attempt(lock, &got); if (got) { COUNT; atomic_xchg(lock, 0); }",
		"semaphore":                 "for (int t = 0; t < 1000; t++) { if (atomic_inc(lock) == 0) { COUNT; atomic_dec(lock); break; } atomic_dec(lock); }",
		"ring of locks":             "for (int t = 0; t < 1000; t++) if (!atomic_xchg(lock + t % 2, 1)) { atomic_inc(o); atomic_xchg(lock + t % 2, 0); break; }",
		"turns":                     "for (int t = 0; t < 1000; t++) if (*(volatile global int *)o == i) { COUNT; break; }",
		"flag in memory":            "global int *mine = o + 16 + i; while (!*mine) if (!atomic_xchg(lock, 1)) *mine = 1; COUNT; atomic_xchg(lock, 0);",
		"count that a store resets": "while (atomic_inc(lock) != 0) ; COUNT; o[get_group_id(0) + 1] = 0;",
		"all flags in turn":         "volatile global int *done = o + 16; for (int at = 0; at < i;) at += done[at]; COUNT; done[i] = 1;",
		"flag set by an atomic":     "global int *mine = o + 16 + i; while (!*mine) if (!atomic_xchg(lock, 1)) atomic_inc(mine); COUNT; atomic_xchg(lock, 0);",
		"owner read plainly":        "while (*lock != i + 1) atomic_cmpxchg(lock, 0, i + 1); COUNT; atomic_xchg(lock, 0);",
		"semaphore of unknown sign": "int back = o[9] - 1; while (atomic_inc(lock)) atomic_add(lock, back); COUNT; atomic_add(lock, back);",
		"chain of plain stores":     "int t = 1000; if (i) for (; t != 0; t--) { if (atomic_add(o + 15 + i, 0)) break; BACK_OFF } if (t) { COUNT; o[16 + i] = 1; }",
		"turns by call":             "while (peek(o) != i) ; COUNT;",

		"ticket with back-off":    "int mine = atomic_inc(lock); for (int t = 0; t < 1000 && *word != mine; t++) { BACK_OFF } if (*word == mine) { COUNT; atomic_inc(word); }",
		"ticket read by adding":   "int mine = atomic_inc(lock); for (int t = 0; t < 9; t++) { if (atomic_add(word, 0) == mine) { COUNT; *word = mine + 1; break; } BACK_OFF }",
		"ticket in a call":        "int mine = atomic_inc(lock); await(word, mine, o); if (*word == mine) { COUNT; atomic_inc(word); }",
		"semaphore with back-off": "for (int t = 0; t < 1000; t++) { if (atomic_inc(lock) == 0) { COUNT; atomic_dec(lock); break; } atomic_dec(lock); BACK_OFF }",
		"count that is reset":     "for (int t = 0; t < 1000; t++) { if (atomic_inc(lock) == 0) { COUNT; *lock = 0; break; } BACK_OFF }",
		"semaphore in a call":     "_Pragma(\"unroll\") for (int t = 0; t < 4; t++) { if (try_enter(lock)) { COUNT; atomic_dec(lock); break; } BACK_OFF }",
		"semaphore with a flag":   "bool done = false; for (int t = 0; t < 4; t++) if (!done) { if (atomic_inc(lock) == 0) { COUNT; done = true; } atomic_dec(lock); }",
		"bit with a flag":         "bool done = false; for (int t = 0; t < 8; t++) if (!done && !(atomic_or(lock, 1) & 1)) { COUNT; atomic_and(lock, ~1); done = true; }",
		"tries without a branch":  "int got = 0; for (int t = 0; t < 4; t++) got |= !(atomic_or(lock, 1) & 1); if (got) { COUNT; atomic_and(lock, ~1); }",
		"ticket without an exit":  "int mine = atomic_inc(lock); for (int t = 0; t < 4; t++) if (*word == mine) { COUNT; atomic_inc(word); }",
		"flag from the first":     "for (int t = 0; t < 9; t++) { if (!i || *word) { atomic_inc(o); break; } BACK_OFF } if (!i) *word = 1;",
		"wait, then one try":      "for (int t = 0; t < 9 && *word; t++) { BACK_OFF } if (!atomic_xchg(word, 1)) { COUNT; *word = 0; }",
		"long critical section":   "for (int t = 0; t < 2; t++) if (!atomic_xchg(lock, 1)) { for (int j = 0; j < 100; j++) *word += j; COUNT; atomic_xchg(lock, 0); break; }",
	} {
		t.Run(name, func(t *testing.T) {
			contend(t, body, func(mode kerneltest.Mode, o []int32) { assert.EqualValues(t, contenders, o[0], mode) })
		})
	}
}

func TestAFlagMayComeBackThroughAnotherArgument(t *testing.T) {
	program, err := clc.Build([]byte(`kernel void k(global int *lock, global int *set, global const int *get) {
		int i = get_local_id(0);
		while (!get[i]) if (!atomic_xchg(lock, 1)) set[i] = 1;
		((volatile global int *)lock)[1] += 1;
		atomic_xchg(lock, 0);
	}`), "")
	require.NoError(t, err)
	launch := kerneltest.Launch{Module: program.Module(), Global: []uint64{contenders}, Local: []uint64{contenders}}
	lock, flags := make([]int32, 2), exec.BufferArg(exec.Borrow(make([]byte, 4*contenders)))
	_, err = launch.Try(kerneltest.Mode{Engine: exec.JIT}, lock, flags, flags)
	require.NoError(t, err)
	assert.EqualValues(t, contenders, lock[1])
}

// Each body leaves in `mine` what it saw of memory that the others change. That is summed before and after a barrier.
func TestWhatAWorkItemSawSurvivesABarrier(t *testing.T) {
	for name, body := range map[string]string{
		"atomic":        "int mine = atomic_load((global atomic_int *)o); atomic_inc(o);",
		"count of jobs": "int mine = 0; while (atomic_load((global atomic_int *)o) < 1000) { atomic_inc(o); mine++; }",
		"volatile":      "int mine = *(volatile global int *)o; atomic_inc(o);",
		"plain":         "int mine = *o; o[i & 1] = i;",
		"call":          "int mine = read(o); atomic_inc(o);",
		"under a lock":  "while (!try_lock(lock)) ; int mine = *o; *o = mine + 1; mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_xchg(lock, 0);",
		"local":         "local int n; if (i == 0) n = 0; barrier(CLK_LOCAL_MEM_FENCE); int mine = n; atomic_inc(&n);",
		"by a branch":   "int mine = 3; if (*(volatile global int *)o < 100) mine = atomic_inc(o + 2) < 0; atomic_inc(o);",
	} {
		t.Run(name, func(t *testing.T) {
			body += "atomic_add(o + 4, mine); barrier(CLK_GLOBAL_MEM_FENCE); atomic_add(o + 5, mine);"
			contend(t, body, func(mode kerneltest.Mode, o []int32) {
				assert.NotZero(t, o[4], mode)
				assert.Equal(t, o[4], o[5], mode)
			})
		})
	}
}
