package conformance

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Section "Work-Item Functions", also for a dimension that the launch lacks and one that none can have.
func TestWorkItemFunctions(t *testing.T) {
	const source = `kernel void run(global ulong* out) {
		out += get_global_linear_id() * (2 + 4 * 8);
		*out++ = get_work_dim();
		*out++ = get_local_linear_id();
		for (uint d = 0; d < 4; d++) {
			vstore8((ulong8)(get_global_id(d), get_local_id(d), get_group_id(d), get_global_offset(d),
				get_global_size(d), get_local_size(d), get_enqueued_local_size(d), get_num_groups(d)), d, out);
		}
	}`
	var want []uint64
	for y := range uint64(4) {
		for x := range uint64(9) {
			want = append(want, 2, y%2*3+x%3,
				x+100, x%3, x/3, 100, 9, 3, 3, 3,
				y+7, y%2, y/2, 7, 4, 2, 2, 2,
				0, 0, 0, 0, 1, 1, 1, 1,
				0, 0, 0, 0, 1, 1, 1, 1)
		}
	}
	l := launch{global: []int{9, 4}, local: []int{3, 2}, offset: []int{100, 7}, args: []any{make([]byte, 8*len(want))}}
	onBothEngines(t, source, l, func(engine string, buffers [][]byte) {
		assert.Equal(t, want, clUlong.unpack(buffers[0]), engine)
	})
}

// Section "Synchronization Functions": each form passes a value on to the neighbour.
func TestBarrierForms(t *testing.T) {
	const source = `#define PASS(memory, sync) memory[i] = x; sync; x = memory[(i + 1) % 12]; sync
	kernel void run(global uint* out) {
		local uint shared[12];
		uint i = get_local_id(0), x = i;
		PASS(shared, barrier(CLK_LOCAL_MEM_FENCE));
		PASS(out, work_group_barrier(CLK_GLOBAL_MEM_FENCE));
		PASS(out, work_group_barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE, memory_scope_work_group));
		mem_fence(CLK_GLOBAL_MEM_FENCE), read_mem_fence(CLK_LOCAL_MEM_FENCE), write_mem_fence(CLK_LOCAL_MEM_FENCE);
		atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_work_group);
		out[i] = x;
	}`
	onBothEngines(t, source, launch{global: []int{12}, local: []int{12}, args: []any{make([]byte, 4*12)}}, func(engine string, buffers [][]byte) {
		assert.Equal(t, []uint64{3, 4, 5, 6, 7, 8, 9, 10, 11, 0, 1, 2}, clUint.unpack(buffers[0]), engine)
	})
}
