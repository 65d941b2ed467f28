package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/internal/ir"
)

func TestAtomicsCarryTheirOrderAndScope(t *testing.T) {
	const relaxed, acquire, release, seqCst = ir.OrderRelaxed, ir.OrderAcquire, ir.OrderRelease, ir.OrderSeqCst
	for call, want := range map[string][]ir.Ordering{
		"atomic_inc((global int*)p)": nil,
		"atomic_init(p, 1)":          nil,
		"atomic_load(p)":             {{Order: seqCst, Scope: ir.ScopeDevice}},
		"atomic_store_explicit(p, 1, memory_order_release, memory_scope_sub_group)":     {{Order: release, Scope: ir.ScopeSubGroup}},
		"atomic_flag_test_and_set_explicit(p, memory_order_acquire)":                    {{Order: acquire, Scope: ir.ScopeDevice}},
		"atomic_fetch_or_explicit(p, 1, n, n)":                                          {{Order: seqCst, Scope: ir.ScopeAllDevices}},
		"atomic_compare_exchange_weak_explicit(p, &n, 1, 3, memory_order_relaxed, 1)":   {{Order: release, Failure: relaxed, Scope: ir.ScopeWorkGroup}},
		"atomic_load_explicit(p, memory_order_relaxed), atomic_load_explicit(p, 1 + 1)": {{Scope: ir.ScopeDevice}, {Order: acquire, Scope: ir.ScopeDevice}},
	} {
		var got []ir.Ordering
		for _, f := range buildModule(t, "kernel void k(global atomic_int* p, int n) { "+call+"; }", "-cl-std=CL3.0").Funcs {
			for v := range f.Values {
				if ordering, ok := v.Ordering(); ok {
					got = append(got, ordering)
				}
			}
		}
		assert.Equal(t, want, got, call)
	}
}

// Plain data stays consistent under a lock, which work-items of one vector and of several threads contend for.
func TestLockProtectsPlainData(t *testing.T) {
	const source = `kernel void run(global atomic_int* lock, global int* count) {
		for (bool done = false; !done;) {
			if (atomic_load_explicit(lock, memory_order_relaxed) == 0 && !atomic_exchange_explicit(lock, 1, memory_order_acquire)) {
				++*count;
				atomic_store_explicit(lock, 0, memory_order_release);
				done = true;
			}
		}
	}`
	count := []int32{0}
	kerneltest.Launch{Module: buildModule(t, source, "-cl-std=CL3.0"), Global: []uint64{512}, Local: []uint64{16}}.Compare(t, []int32{0}, count)
	assert.Equal(t, []int32{512}, count)
}

func TestOrderedAccessesInLanes(t *testing.T) {
	const source = `kernel void run(global atomic_int* data) {
		int i = get_global_id(0);
		if (i % 3) atomic_store(data + i, atomic_load(data + i) + i);
		atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_work_group);
		work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
		atomic_store_explicit(data + 6 + i, atomic_load_explicit(data + 5 - i, memory_order_acquire), memory_order_release);
	}`
	data := slices.Repeat([]int32{10}, 12)
	kerneltest.Launch{Module: buildModule(t, source, "-cl-std=CL3.0"), Global: []uint64{6}, Local: []uint64{6}}.Compare(t, data)
	assert.Equal(t, []int32{10, 11, 12, 10, 14, 15, 15, 14, 10, 12, 11, 10}, data)
}

// Sums of small integers are exact in any order. Neighbouring halves share a word.
func TestFloatingPointAtomics(t *testing.T) {
	const source = `
		void update(ATOMIC* p, T x) {
			atomic_fetch_add(p, x);
			atomic_fetch_sub_explicit(p + 1, x, memory_order_relaxed);
			atomic_fetch_min(p + 2, x > 1 ? x : (T)NAN);
			atomic_fetch_max_explicit(p + 3, -x, memory_order_acq_rel, memory_scope_work_group);
		}
		kernel void run(global ATOMIC* objects, global float* out) {
			local ATOMIC shared[5];
			int i = get_global_id(0);
			if (i < 5) atomic_init(shared + i, i < 2 ? 0 : NAN), atomic_store(objects + i, i < 2 ? 0 : NAN);
			barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
			update(objects, 1 + i % 4);
			update(shared, 1 + i % 4);
			barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
			if (i < 5) out[i] = atomic_exchange(objects + i, 0), out[5 + i] = atomic_load(shared + i);
		}`
	for _, name := range []string{"half", "float", "double"} {
		out := make([]float32, 10)
		module := buildModule(t, source, "-cl-std=CL3.0 -DT="+name+" -DATOMIC=atomic_"+name)
		kerneltest.Launch{Module: module, Global: []uint64{100}, Local: []uint64{100}}.Compare(t, make([]uint64, 5), out)
		for results := range slices.Chunk(out, 5) {
			assert.Equal(t, []float32{250, -250, 2, -1}, results[:4], name)
			assert.True(t, math.IsNaN(float64(results[4])), name)
		}
	}
}
