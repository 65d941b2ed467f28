package conformance

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// atomicUpdate is an expression on a pointer p and values x and y that gives the old value.
type atomicUpdate struct {
	call string
	next func(old, x, y uint64) uint64
}

// check gives each work-item an object of its own, in global and in local memory.
func (u atomicUpdate) check(t *testing.T, s scalar, object string) {
	t.Helper()
	source := fmt.Sprintf(`kernel void run(global %[1]s4* out, global %[1]s* in, global %[2]s* objects) {
		size_t i = get_global_id(0);
		local %[2]s shared[8];
		%[1]s x = in[3 * i + 1], y = in[3 * i + 2];
		#define UPDATE(SPACE, address, result) { \
			volatile SPACE %[2]s* p = address; \
			*(SPACE %[1]s*)p = in[3 * i]; \
			result.x = %[3]s; \
			result.y = *(SPACE %[1]s*)p; \
		}
		UPDATE(global, objects + i, out[i].lo)
		x = in[3 * i + 1], y = in[3 * i + 2];
		UPDATE(local, shared + get_local_id(0), out[i].hi)
	}`, s.name, object, u.call)
	rows := argumentRows([]scalar{s, s, s})
	rows = rows[:len(rows)/8*8]
	var want []uint64
	for _, row := range rows {
		next := u.next(row[0], row[1], row[2]) & s.mask()
		want = append(want, row[0], next, row[0], next)
	}
	args := []any{make([]byte, len(want)*s.bits/8), s.pack(slices.Concat(rows...)), make([]byte, len(rows)*s.bits/8)}
	onBothEngines(t, source, launch{global: []int{len(rows)}, local: []int{8}, args: args}, func(engine string, buffers [][]byte) {
		assert.True(t, slices.Equal(want, s.unpack(buffers[0])), "%s on %s, %s", u.call, s.name, engine)
	})
}

// Section "Atomic Functions", in the forms of OpenCL C 1.x and 3.0.
func TestAtomicArithmetic(t *testing.T) {
	for _, s := range []scalar{clInt, clUint, clLong, clUlong} {
		prefix := choose(s.bits == 32, "atomic_", "atom_")
		less := func(a, b uint64) bool { return s.integer(a).Cmp(s.integer(b)) < 0 }
		for op, next := range map[string]func(old, x, _ uint64) uint64{
			"add": func(old, x, _ uint64) uint64 { return old + x },
			"sub": func(old, x, _ uint64) uint64 { return old - x },
			"and": func(old, x, _ uint64) uint64 { return old & x },
			"or":  func(old, x, _ uint64) uint64 { return old | x },
			"xor": func(old, x, _ uint64) uint64 { return old ^ x },
			"min": func(old, x, _ uint64) uint64 { return choose(less(x, old), x, old) },
			"max": func(old, x, _ uint64) uint64 { return choose(less(old, x), x, old) },
		} {
			atomicUpdate{prefix + op + "(p, x)", next}.check(t, s, s.name)
			atomicUpdate{"atomic_fetch_" + op + "_explicit(p, x, memory_order_relaxed, memory_scope_work_group)", next}.check(t, s, "atomic_"+s.name)
		}
		atomicUpdate{prefix + "inc(p)", func(old, _, _ uint64) uint64 { return old + 1 }}.check(t, s, s.name)
		atomicUpdate{prefix + "dec(p)", func(old, _, _ uint64) uint64 { return old - 1 }}.check(t, s, s.name)
		atomicUpdate{prefix + "xchg(p, x)", exchanged}.check(t, s, s.name)
		atomicUpdate{prefix + "cmpxchg(p, x, y)", exchangedIfEqual}.check(t, s, s.name)
	}
}

func exchanged(_, x, _ uint64) uint64          { return x }
func exchangedIfEqual(old, x, y uint64) uint64 { return choose(old == x, y, old) }

func TestAtomicExchanges(t *testing.T) {
	atomicUpdate{"atomic_xchg(p, x)", exchanged}.check(t, clFloat, "float")
	for _, s := range []scalar{clInt, clUlong, clFloat, clDouble} {
		for _, u := range []atomicUpdate{
			{"atomic_exchange_explicit(p, x, memory_order_relaxed, memory_scope_work_group)", exchanged},
			{"(y = atomic_load(p), atomic_store(p, x), y)", exchanged},
			{"(y = atomic_load_explicit(p, memory_order_relaxed), atomic_init(p, x), y)", exchanged},
			{"(atomic_compare_exchange_strong(p, &x, y), x)", exchangedIfEqual},
		} {
			u.check(t, s, "atomic_"+s.name)
		}
	}
}

func TestAtomicsLoseNoUpdates(t *testing.T) {
	const items, source = 4096, `kernel void run(global atomic_uint* counts, global atomic_flag* flag, global uint* tickets) {
		tickets[atomic_fetch_add(&counts[0], 1u)] = 1;
		uint seen = atomic_load(&counts[1]);
		while (!atomic_compare_exchange_weak(&counts[1], &seen, seen + 2)) {}
		if (!atomic_flag_test_and_set(&flag[0]))
			atomic_fetch_add(&counts[2], 1u);
		atomic_flag_clear(&flag[1]);
	}`
	args := []any{make([]byte, 3*4), clInt.pack([]uint64{0, 1}), make([]byte, 4*items)}
	onBothEngines(t, source, launch{global: []int{items}, local: []int{16}, args: args}, func(engine string, buffers [][]byte) {
		assert.Equal(t, []uint64{items, 2 * items, 1}, clUint.unpack(buffers[0]), engine)
		assert.Equal(t, []uint64{1, 0}, clInt.unpack(buffers[1]), engine)
		assert.NotContains(t, clUint.unpack(buffers[2]), uint64(0), engine)
	})
}
