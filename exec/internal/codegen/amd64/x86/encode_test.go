package x86

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/testenv"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomInst returns a valid instruction with random operands.
func randomInst(r *rand.Rand, op Op) Inst {
	row := &table[op]
	in := Inst{Op: op, Size: 16}
	if row.encoding&wSized != 0 {
		in.Size = pick[uint8](r, 4, 8)
	} else if op == MOVSXD || op == MOVI || op == JMPIndirect || op == CALLIndirect {
		in.Size = 8
	} else if row.encoding&(vex|evex) == 0 {
		in.Size = 4
	}
	vectors, sizes := 16, []uint8{16, 32}
	useEVEX := row.encoding&evex != 0 && r.IntN(3) > 0
	if useEVEX {
		vectors, sizes = 32, append(sizes, 64)
	}
	for i := range in.Operands {
		switch kind := row.form.operand(i) & kindMask; kind {
		case 0:
		case vector:
			in.Operands[i], in.Size = V0+Reg(r.IntN(vectors)), pick(r, sizes...)
		case xmm, halfVector:
			in.Operands[i] = V0 + Reg(r.IntN(vectors))
		case mask:
			in.Operands[i] = K0 + Reg(r.IntN(8))
		default:
			in.Operands[i] = Reg(r.IntN(16))
		}
	}
	switch op {
	case VPERMPS, VPERMQ, VPERM2F128, VINSERTF128, VEXTRACTF128, VEXTRACTF128Store, VSHUFF32X4:
		in.Size = max(in.Size, 32)
	case VINSERTF64X4, VEXTRACTF64X4, VEXTRACTF64X4Store:
		in.Size = 64
	}
	if i := op.MemoryOperand(); i >= 0 && (op.Is(MemoryOnly) || row.form.operand(i)&stored != 0 || r.IntN(2) == 0) {
		in.Operands[i] = Memory
		in.Address = Address{
			Base: Reg(r.IntN(16)), Index: pick(r, NoReg, NoReg, RAX, RBP, 12, 13), Scale: 1 << r.IntN(4),
			Disp:      pick[int32](r, 0, 0, 127, -128, 128, 64, 127*16, 128*32, -128*64, -1<<30),
			Broadcast: useEVEX && op.LaneBytes() > 0 && r.IntN(2) == 0,
		}
	}
	maskable := op.LaneBytes() > 0 || op == VMOVUPS || op == VMOVUPSStore || op == VPMOVDBStore || op == VPMOVZXWD
	if useEVEX && maskable && r.IntN(2) == 0 || op.Is(Indexed) {
		in.Mask, in.Zeroing = K0+1+Reg(r.IntN(7)), op.HasResult() && op.IsVector(0) && !op.Is(Indexed) && r.IntN(2) == 0
	}
	if op.Is(Indexed) {
		in.Address.Index = V0 + (in.Operands[0]-V0+1+Reg(r.IntN(vectors-1)))%Reg(vectors) // not the result
	}
	switch {
	case op == MOVI:
		in.Imm = pick[int64](r, -1, -1<<31, 1<<32, -1<<40)
	case op == TESTI:
		in.Imm = pick[int64](r, 1, 1<<30)
	case op.Is(imm32):
		in.Imm = pick[int64](r, 0, 127, -128, 128, 1<<30)
	case op.Is(imm8):
		in.Imm = pick[int64](r, 2, 7, 31)
	case op.Is(conditional):
		in.Variant = uint8(r.IntN(16))
	case op.Is(Fused):
		in.Variant = pick[uint8](r, Order132, Order213, Order231) | uint8(2*r.IntN(4))
	}
	return in
}

// llvm returns the instructions as llvm-mc prints them, one to a line.
func llvm(t *testing.T, input string, args ...string) []string {
	testenv.NeedPackage(t, "llvm", "llvm-mc")
	command := exec.Command("llvm-mc", append(args, "-triple=x86_64", "-output-asm-variant=1")...)
	var complaints strings.Builder
	command.Stdin, command.Stderr = strings.NewReader(input), &complaints
	output, err := command.Output()
	require.Empty(t, complaints.String())
	require.NoError(t, err)
	var lines []string
	for line := range strings.Lines(strings.NewReplacer("lock\n", "lock", "{vex}", "").Replace(string(output))) {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) > 0 && words[0] != ".text" {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

func TestBytesAndTextMeanTheSameToLLVM(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var insts []Inst
	var text, bytes strings.Builder
	for op := range NumOps {
		for i := 0; i < 60 && !op.Is(relative); i++ {
			in := randomInst(r, op)
			insts = append(insts, in)
			fmt.Fprintln(&text, in)
			fmt.Fprintf(&bytes, "% #x\n", in.Append(nil))
		}
	}
	want, got := llvm(t, text.String(), "-x86-asm-syntax=intel"), llvm(t, bytes.String(), "-disassemble")
	require.Len(t, want, len(insts))
	for i, in := range insts {
		require.Equal(t, want[i], got[i], in)
	}
}

func TestRelativeOperands(t *testing.T) {
	code := make([]byte, 0x40)
	compare := Inst{Op: CMPI, Size: 4, Operands: [4]Reg{Memory}, Address: At(RIP, 0x20), Imm: 1}
	assert.Equal(t, []byte{0x83, 0x3d, 0xd9, 0xff, 0xff, 0xff, 0x01}, compare.Append(code)[len(code):])
}

func TestJumpsGrowOnlyWhenTheyMust(t *testing.T) {
	for gap, want := range map[int][]byte{127: {0x74, 0x7f}, 128: {0x0f, 0x84, 0x80, 0, 0, 0}} {
		var a Assembler
		end := a.NewLabels(1)
		a.Jump(JCC, Equal, end)
		for range gap {
			a.Add(Inst{Op: CDQ})
		}
		a.Bind(end)
		a.Add(Inst{Op: RET})
		assert.Equal(t, want, a.Finish(nil)[:len(want)])
	}
}
