package conformance

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Section "Vector Data Load and Store Functions": the data passes through every address space, at addresses
// aligned only to a component, and its neighbours stay as they are.
func TestVectorLoadsAndStores(t *testing.T) {
	const items = 11
	for _, s := range numberTypes {
		for _, width := range vectorWidths {
			source := fmt.Sprintf(`kernel void run(global %[1]s* out, constant %[1]s* in) {
				size_t i = get_global_id(0);
				local %[1]s shared[%[3]d * %[2]d + 1];
				%[1]s own[2 * %[2]d + 1];
				vstore%[2]d(vload%[2]d(i, in + 1), i, shared + 1);
				vstore%[2]d(vload%[2]d(i, shared + 1), i & 1, own + 1);
				vstore%[2]d(vload%[2]d(i & 1, own + 1), i, out + 1);
			}`, s.name, width, items)
			in := s.sequence(items*width + 2)
			want := slices.Clone(in)
			want[0], want[len(want)-1] = 0, 0
			args := []any{make([]byte, len(in)*s.bits/8), s.pack(in)}
			onBothEngines(t, source, launch{global: []int{items}, local: []int{items}, args: args}, func(engine string, buffers [][]byte) {
				assert.Equal(t, want, s.unpack(buffers[0]), "%s, %s", s.vector(width), engine)
			})
		}
	}
}

type halfForm struct {
	name        string
	width, step int
}

var halfForms = []halfForm{{"_half", 1, 1}, {"_half3", 3, 3}, {"a_half3", 3, 4}, {"a_half2", 2, 2}, {"_half16", 16, 16}}

func TestHalfLoads(t *testing.T) {
	var halves []uint64
	for bits := uint64(0); bits < 1<<16; bits += 31 {
		halves = append(halves, bits)
	}
	for _, form := range halfForms {
		items := len(halves) / form.step
		source := fmt.Sprintf("kernel void run(global float* out, global half* in) { size_t i = get_global_id(0); %s }",
			storeStatement("vload"+form.name+"(i, in)", "out", form.width))
		args := []any{make([]byte, 4*items*form.width), clHalf.pack(halves)}
		onBothEngines(t, source, launch{global: []int{items}, args: args}, func(engine string, buffers [][]byte) {
			for i, got := range clFloat.unpack(buffers[0]) {
				half := halves[i/form.width*form.step+i%form.width]
				if !clFloat.within(0, got, clFloat.nearest(clHalf.real(half))) {
					t.Fatalf("vload%s, %s: %s gives %s", form.name, engine, clHalf.format(half), clFloat.format(got))
				}
			}
		})
	}
}

func TestHalfStores(t *testing.T) {
	for _, from := range []scalar{clFloat, clDouble} {
		for _, form := range halfForms {
			checkHalfStore(t, from, form, "", big.ToNearestEven)
			for suffix, mode := range roundingSuffixes {
				checkHalfStore(t, from, form, suffix, mode)
			}
		}
	}
}

func checkHalfStore(t *testing.T, from scalar, form halfForm, suffix string, mode big.RoundingMode) {
	in := slices.Concat(conversionInputs(from)...)
	items := len(in) / form.width
	source := fmt.Sprintf("kernel void run(global half* out, global %s* in) { size_t i = get_global_id(0); vstore%s(%s, i, out); }",
		from.name, form.name+suffix, loadExpression("in", form.width))
	args := []any{make([]byte, 2*items*form.step), from.pack(in)}
	onBothEngines(t, source, launch{global: []int{items}, args: args}, func(engine string, buffers [][]byte) {
		out := clHalf.unpack(buffers[0])
		for i, x := range in[:items*form.width] {
			want, _ := convertExactly(clHalf, from, x, mode)
			if got := out[i/form.width*form.step+i%form.width]; !clHalf.within(0, got, want) {
				t.Fatalf("vstore%s, %s: %s gives %s, want %s", form.name+suffix, engine, from.format(x), clHalf.format(got), clHalf.format(want))
			}
		}
	})
}

// Section "Async Copies": each group gathers every second element, reverses them, and scatters them to every third.
func TestAsyncCopies(t *testing.T) {
	const groups, count = 2, 37
	for i, s := range numberTypes {
		width := []int{1, 3, 16}[i%3]
		source := fmt.Sprintf(`kernel void run(global %[1]s* scattered, global %[1]s* packed, global %[1]s* in) {
			const size_t count = %[2]d, first = get_group_id(0) * count;
			local %[1]s gathered[%[2]d], reversed[%[2]d];
			prefetch(in, count);
			event_t event = async_work_group_strided_copy(gathered, in + 2 * first, count, 2, 0);
			wait_group_events(1, &event);
			for (size_t i = get_local_linear_id(); i < count; i += 10)
				reversed[i] = gathered[count - 1 - i];
			barrier(CLK_LOCAL_MEM_FENCE);
			event = async_work_group_strided_copy(scattered + 3 * first, reversed, count, 3, 0);
			event = async_work_group_copy(packed + first, gathered, count, event);
			wait_group_events(1, &event);
		}`, s.vector(width), count)
		size := choose(width == 3, 4, width)
		in := s.sequence(2 * groups * count * size)
		scattered, packed := make([]uint64, 3*groups*count*size), make([]uint64, groups*count*size)
		for j := range groups * count {
			element := in[2*j*size:][:size]
			copy(packed[j*size:], element)
			copy(scattered[3*(j/count*count+count-1-j%count)*size:], element)
		}
		args := []any{make([]byte, len(scattered)*s.bits/8), make([]byte, len(packed)*s.bits/8), s.pack(in)}
		onBothEngines(t, source, launch{global: []int{5 * groups, 2}, local: []int{5, 2}, args: args}, func(engine string, buffers [][]byte) {
			assert.Equal(t, packed, s.unpack(buffers[1]), "%s, %s", s.vector(width), engine)
			if width != 3 { // An assignment need not keep the padding.
				assert.Equal(t, scattered, s.unpack(buffers[0]), "%s, %s", s.vector(width), engine)
			}
		})
	}
}

// Section "Miscellaneous Vector Functions".
func TestShuffles(t *testing.T) {
	widths := []int{2, 4, 8, 16}
	for i := range len(widths) * len(widths) {
		s, from, to := numberTypes[i%len(numberTypes)], widths[i/len(widths)], widths[i%len(widths)]
		checkShuffles(t, s, from, to)
	}
}

// checkShuffles tries masks from memory, and one written in the source. Their high bits must be ignored.
func checkShuffles(t *testing.T, s scalar, from, to int) {
	const items = 9
	index, random := integerType(s.bits, false), newRandom()
	masks, literals := make([]uint64, items*to), make([]string, to)
	for i := range masks {
		masks[i] = random.Uint64() & index.mask()
	}
	for i := range literals {
		literals[i] = fmt.Sprintf("%dUL", masks[i])
	}
	source := fmt.Sprintf(`kernel void run(global %[1]s* out, global %[2]s* in, global %[3]s* masks) {
		size_t i = get_global_id(0);
		out[3 * i] = shuffle(in[0], masks[i]);
		out[3 * i + 1] = shuffle2(in[0], in[1], masks[i]);
		out[3 * i + 2] = shuffle2(in[0], in[1], (%[3]s)(%[4]s));
	}`, s.vector(to), s.vector(from), index.vector(to), strings.Join(literals, ", "))
	in := s.sequence(2 * from)
	var want []uint64
	pick := func(mask []uint64, choices int) {
		for _, m := range mask {
			want = append(want, in[m%uint64(choices)])
		}
	}
	for mask := range slices.Chunk(masks, to) {
		pick(mask, from)
		pick(mask, 2*from)
		pick(masks[:to], 2*from)
	}
	args := []any{make([]byte, len(want)*s.bits/8), s.pack(in), index.pack(masks)}
	onBothEngines(t, source, launch{global: []int{items}, args: args}, func(engine string, buffers [][]byte) {
		assert.Equal(t, want, s.unpack(buffers[0]), "%s to %d, %s", s.vector(from), to, engine)
	})
}
