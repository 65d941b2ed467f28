//go:build linux && (amd64 || arm64)

package codegen_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/weftcl/weft/exec/internal/codegen"
	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/exec/internal/native"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/pass"
)

var (
	pointer    = ir.Ptr(ir.SpaceGlobal)
	integers   = []ir.Type{ir.I8, ir.I16, ir.I32, ir.I64}
	floats     = []ir.Type{ir.F32, ir.F64}
	numbers    = slices.Concat(integers, floats)
	laneCounts = []int{1, 2, 3, 4, 5, 8, 16, 19, 64}
)

const bufferBytes = 64 << 10

// bench runs functions of two buffers on both engines. The buffers lie between pages that fault.
type bench struct {
	*testing.T
	*rand.Rand
	thread      *native.Thread
	in, out     []byte
	isa         *target.Target
	instruments *pass.Instruments
}

func newBench(t *testing.T) *bench {
	if why := native.Unsupported(); why != "" {
		t.Skip(why)
	}
	b := &bench{T: t, Rand: rand.New(rand.NewPCG(1, 2)), thread: native.NewThread(), in: guarded(t), out: guarded(t), isa: target.Baseline()}
	b.instruments = &pass.Instruments{Verify: true}
	t.Cleanup(b.thread.Close)
	return b
}

func canRun(isa *target.Target) bool {
	return isa == target.Baseline() || isa == target.AVX512 && native.HasAVX512()
}

// onEachISA runs a test for each instruction set that the CPU has, with its optional features.
func onEachISA(t *testing.T, test func(b *bench)) {
	for _, isa := range target.All {
		if canRun(isa) {
			runOn(t, isa.With(native.Features(isa)), test)
		}
	}
}

// withAndWithoutFeatures is onEachISA for code that has a way around each optional feature.
func withAndWithoutFeatures(t *testing.T, test func(b *bench)) {
	onEachISA(t, test)
	for _, isa := range target.All {
		if canRun(isa) && isa.With(native.Features(isa)) != isa {
			runOn(t, isa, test)
		}
	}
}

func runOn(t *testing.T, isa *target.Target, test func(b *bench)) {
	t.Run(isa.ID(), func(t *testing.T) {
		b := newBench(t)
		b.isa = isa
		test(b)
	})
}

func guarded(t *testing.T) []byte {
	page := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, bufferBytes+2*page, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, unix.Munmap(memory)) })
	buffer := memory[page:][:bufferBytes]
	require.NoError(t, unix.Mprotect(buffer, unix.PROT_READ|unix.PROT_WRITE))
	return buffer
}

func address(buffer []byte) uint64 { return uint64(uintptr(unsafe.Pointer(&buffer[0]))) }

// program is a function of the two buffers that is being built.
type program struct {
	*ir.Builder
	in, out *ir.Value
}

func newProgram() *program {
	f := ir.NewFunc("test", ir.Void, pointer, pointer)
	return &program{Builder: ir.NewBuilder(f.NewBlock()), in: f.Params[0], out: f.Params[1]}
}

// input reads a value at an offset in the first buffer. A Bool is whether an integer of maskType is negative.
func (p *program) input(t, maskType ir.Type, offset int) *ir.Value {
	if t.IsBool() {
		return p.BinaryInt(ir.OpSLt, p.input(maskType.Like(t), maskType, offset), 0)
	}
	return p.Load(t, p.Offset(p.in, int64(offset)))
}

// output writes a value at an offset in the second buffer, and a Bool as a byte.
func (p *program) output(v *ir.Value, offset int) {
	if v.Type.IsBool() {
		v = p.Emit(ir.OpZExt, ir.I8.Like(v.Type), v)
	}
	p.Store(p.Offset(p.out, int64(offset)), v)
}

// compiled is a function in both forms.
type compiled struct {
	*bench
	source *ir.Func
	object *codegen.Object
	code   *native.Code
}

func cloneTree(entry *ir.Func) *ir.Func {
	clones := map[*ir.Func]*ir.Func{}
	for _, f := range entry.CallTree() {
		clones[f] = f.Clone()
		for _, b := range clones[f].Blocks {
			for _, v := range b.Values {
				if v.Op == ir.OpCall {
					v.Sym = clones[v.Callee()]
				}
			}
		}
	}
	return clones[entry]
}

func (b *bench) compile(f *ir.Func) *compiled {
	b.Helper()
	require.NoError(b, ir.Verify(f))
	object, err := codegen.Compile(cloneTree(f), codegen.Options{Target: b.isa, Instruments: b.instruments})
	require.NoError(b, err)
	var relocs []native.Reloc
	for _, r := range object.Relocs {
		relocs = append(relocs, native.Reloc(r))
	}
	code, err := native.Load(object.Code, relocs...)
	require.NoError(b, err)
	return &compiled{bench: b, source: f, object: object, code: code}
}

func (c *compiled) run() (uint64, error) {
	return c.thread.Call(c.code, c.object.Entry, c.object.StackSize, [4]uint64{address(c.in), address(c.out)})
}

// agree fails unless both engines leave the same lanes of type t in a part of the second buffer.
func (c *compiled) agree(t ir.Type, out []byte) {
	c.Helper()
	clear(out)
	_, err := interp.Call(c.source, address(c.in), address(c.out))
	require.NoError(c, err)
	want := slices.Clone(out)
	clear(out)
	if _, err = c.run(); err != nil {
		c.Fatalf("%v\n%v\n%s", err, c.source, c.object.Listing())
	}
	if slices.Equal(want, out) {
		return
	}
	for i, size := 0, max(t.ElemSize(), 1); i < len(out); i += size {
		if x, y := laneAt(want[i:], size), laneAt(out[i:], size); x != y && (!isNaN(t, x) || !isNaN(t, y)) {
			c.Fatalf("lane %d is %#x, not %#x\n%v\n%s", i/size, y, x, c.source, c.object.Listing())
		}
	}
}

// check compiles p, and compares the engines after each call of fill.
func (b *bench) check(p *program, t ir.Type, outBytes, rounds int, fill func()) {
	b.Helper()
	p.Return()
	c := b.compile(p.Func)
	defer c.code.Free()
	for range rounds {
		fill()
		c.agree(t, b.out[:outBytes])
	}
}

func laneAt(bytes []byte, size int) uint64 {
	var lane [8]byte
	copy(lane[:size], bytes)
	return binary.LittleEndian.Uint64(lane[:])
}

func isNaN(t ir.Type, bits uint64) bool {
	return t.Kind == ir.KindF32 && math.IsNaN(float64(math.Float32frombits(uint32(bits)))) ||
		t.Kind == ir.KindF64 && math.IsNaN(math.Float64frombits(bits))
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func opsIn(classes ir.Class) (ops []ir.Op) {
	for op := range ir.NumOps {
		if op.In(classes) {
			ops = append(ops, op)
		}
	}
	return ops
}

// awkward returns the bits of a lane, often from the edges of its range.
func awkward(r *rand.Rand, t ir.Type) uint64 {
	if r.IntN(4) == 0 {
		return t.Wrap(r.Uint64())
	}
	if !t.IsFloat() {
		near := pick(r, 0, 0, 1<<(t.Bits()-1), 1<<r.IntN(t.Bits()), r.Uint64()>>r.IntN(64), -r.Uint64N(300))
		return t.Wrap(near + pick[uint64](r, 0, 0, 1, math.MaxUint64))
	}
	x := pick(r, 0, 0.5, 1, 2.5, 1<<31, 1<<32, 1<<63, 1<<64, 65520, 1e-40, 1e-310, math.Inf(1), math.NaN(), math.Ldexp(r.Float64(), r.IntN(90)-24))
	x *= pick(r, 1.0, -1)
	if t.Kind == ir.KindF32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

func put(buffer []byte, t ir.Type, lane func(i int) uint64) {
	for i := range t.Len() {
		copy(buffer[i*t.ElemSize():][:t.ElemSize()], binary.LittleEndian.AppendUint64(nil, lane(i)))
	}
}

func (b *bench) putAwkward(offset int, t ir.Type) {
	put(b.in[offset:], t, func(int) uint64 { return awkward(b.Rand, t) })
}
