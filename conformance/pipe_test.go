package conformance

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
)

// piping runs the kernels of one program, whose first argument is always the same pipe.
type piping struct {
	*testing.T
	launch kerneltest.Launch
	mode   kerneltest.Mode
	pipe   exec.Arg
}

func withPipe(t *testing.T, source string, packetSize, packets uint32, test func(p piping)) {
	program, err := clc.Build([]byte(source), "-cl-std=CL3.0 -Werror")
	require.NoError(t, err)
	for _, mode := range testedModes() {
		t.Run(mode.String(), func(t *testing.T) {
			memory, err := exec.AllocatePipe(packetSize, packets)
			require.NoError(t, err)
			defer memory.Free()
			test(piping{t, kerneltest.Launch{Module: program.Module()}, mode, exec.BufferArg(memory)})
		})
	}
}

// run returns what the kernel has put in its second argument, which has an int for each work-item.
func (p piping) run(kernel string, items, local uint64) []int32 {
	results := make([]int32, items)
	p.launch.Kernel, p.launch.Global, p.launch.Local = kernel, []uint64{items}, []uint64{local}
	_, err := p.launch.Try(p.mode, p.pipe, results)
	require.NoError(p, err)
	return results
}

func sorted(values []int32) []int32 { return slices.Sorted(slices.Values(values)) }

func counting(first, n int) (values []int32) {
	for i := range n {
		values = append(values, int32(first+i))
	}
	return values
}

func TestPipeLosesNoPacketAndRefusesTheRest(t *testing.T) {
	const source = `typedef struct { char tag; int id; } packet;
	kernel void put(write_only pipe packet p, global int* out) {
		packet x = {7, get_global_id(0)};
		out[x.id] = write_pipe(p, &x) == 0 ? x.id : -1;
	}
	kernel void get(pipe packet p, global int* out) {
		packet x;
		out[get_global_id(0)] = read_pipe(p, &x) == 0 && x.tag == 7 ? x.id : -1;
	}
	kernel void ask(pipe packet p, global int* out) {
		out[get_global_id(0)] = get_global_id(0) ? get_pipe_max_packets(p) : get_pipe_num_packets(p);
	}`
	withPipe(t, source, 8, 1000, func(p piping) {
		assert.Equal(p, counting(0, 600), p.run("put", 600, 20))
		assert.Equal(p, []int32{600, 1000}, p.run("ask", 2, 1))
		assert.Equal(p, counting(0, 600), sorted(p.run("get", 600, 20)))

		written := sorted(p.run("put", 1024, 64)) // around the end of the memory
		assert.Equal(p, 24, slices.IndexFunc(written, func(id int32) bool { return id >= 0 }))
		assert.Equal(p, written, sorted(p.run("get", 1024, 64)))
		assert.Equal(p, []int32{0, 1000}, p.run("ask", 2, 1))
	})
}

func TestPipeKeepsTheOrderOfReservations(t *testing.T) {
	const source = `kernel void put(write_only pipe short p, global int* out) {
		reserve_id_t first = reserve_write_pipe(p, 2), second = reserve_write_pipe(p, 3);
		for (short i = 4; i >= 0; i--)
			write_pipe(p, i < 2 ? first : second, i < 2 ? i : i - 2, &i);
		commit_write_pipe(p, second);
		commit_write_pipe(p, first);
		short x = 0;
		*out = reserve_write_pipe(p, 2) == CLK_NULL_RESERVE_ID && write_pipe(p, CLK_NULL_RESERVE_ID, 0, &x) < 0;
	}
	kernel void get(pipe short p, global int* out) {
		for (short x; read_pipe(p, &x) == 0;)
			*out = *out * 10 + x + 1;
	}`
	withPipe(t, source, 2, 6, func(p piping) {
		for range 2 {
			assert.Equal(p, []int32{1}, p.run("put", 1, 1))
			assert.Equal(p, []int32{12345}, p.run("get", 1, 1))
		}
	})
}

func TestGroupsReserveRunsOfPackets(t *testing.T) {
	const source = `#define KERNELS(GROUP, size, index) \
	kernel void put_##GROUP(write_only pipe int p, global int* out) { \
		int id = get_global_id(0); \
		reserve_id_t r = GROUP##_group_reserve_write_pipe(p, size); \
		write_pipe(p, r, index, &id); \
		GROUP##_group_commit_write_pipe(p, r); \
	} \
	kernel void get_##GROUP(pipe int p, global int* out) { \
		reserve_id_t r = GROUP##_group_reserve_read_pipe(p, size); \
		read_pipe(p, r, index, out + get_global_id(0)); \
		GROUP##_group_commit_read_pipe(p, r); \
	}
	KERNELS(work, get_local_size(0), get_local_id(0))
	KERNELS(sub, get_sub_group_size(), get_sub_group_local_id())`
	withPipe(t, source, 4, 300, func(p piping) {
		for group, size := range map[string]int{"work": 32, "sub": 8} {
			p.run("put_"+group, 256, 32)
			read := p.run("get_"+group, 256, 32)
			assert.Equal(p, counting(0, 256), sorted(read), group)
			for run := range slices.Chunk(read, size) {
				assert.Equal(p, counting(int(run[0]), size), run, group)
			}
		}
	})
}
