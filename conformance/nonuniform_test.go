package conformance

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/conformance/internal/kerneltest"
)

// The expressions differ in what they let the vectorizer do: run across groups, along rows, or in regions.
func TestLastGroupsAreSmaller(t *testing.T) {
	const source = `
		#define EACH(query) (query(0) + 100 * query(1) + 10000 * query(2))
		kernel ATTRIBUTE void run(global int* out) {
			int result = VALUE;
		#ifdef MIRROR
			local int tile[120];
			int own[] = {result, 0}, l = get_local_linear_id();
			tile[l] = result;
			barrier(CLK_LOCAL_MEM_FENCE);
			result = tile[get_local_size(0) * get_local_size(1) * get_local_size(2) - 1 - l] + own[l & 1];
		#endif
			out[get_global_linear_id()] += result;
		}`
	global, local, offset := [3]int{47, 7, 3}, [3]int{20, 3, 2}, []uint64{5, 0, 9}
	size := func(id, d int) int { return min(local[d], global[d]-id/local[d]*local[d]) }
	for options, part := range map[string]func(id, d int) int{
		"-DVALUE=EACH(get_global_id)":           func(id, d int) int { return id + int(offset[d]) },
		"-DVALUE=EACH(get_local_size)":          size,
		"-DVALUE=EACH(get_enqueued_local_size)": func(_, d int) int { return local[d] },
		"-DVALUE=EACH(get_num_groups)":          func(_, d int) int { return (global[d] + local[d] - 1) / local[d] },
		"-DVALUE=EACH(get_group_id) -DATTRIBUTE=__attribute__((reqd_work_group_size(20,3,2)))": func(id, d int) int { return id / local[d] },
		"-DVALUE=EACH(get_local_id) -DMIRROR":                                                  nil,
	} {
		var want []int32
		for i := range global[0] * global[1] * global[2] {
			id, sum := [3]int{i % global[0], i / global[0] % global[1], i / global[0] / global[1]}, 0
			linear := id[0]%local[0] + size(id[0], 0)*(id[1]%local[1]+size(id[1], 1)*(id[2]%local[2]))
			for d, weight := range []int{1, 100, 10000} {
				if part != nil {
					sum += weight * part(id[d], d)
				} else {
					sum += weight * (size(id[d], d) - 1 - id[d]%local[d]*(linear&1))
				}
			}
			want = append(want, int32(sum))
		}
		module := buildModule(t, "#ifndef ATTRIBUTE\n#define ATTRIBUTE\n#endif\n"+source, "-cl-std=CL3.0 "+options)
		out := make([]int32, len(want))
		kerneltest.Launch{Module: module, Global: rangeSizes(global[:]), Local: rangeSizes(local[:]), Offset: offset}.Compare(t, out)
		assert.Equal(t, want, out, options)
	}
}
