package a64

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/testenv"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// bitmasks lists the constants that logical instructions of a size can hold, as Arm's manual defines them.
func bitmasks(size uint8) (masks []uint64) {
	for period := 2; period <= 8*int(size); period *= 2 {
		for ones := 1; ones < period; ones++ {
			var mask uint64
			for at := 0; at < 64; at += period {
				mask |= (1<<ones - 1) << at
			}
			for turn := range period {
				masks = append(masks, bits.RotateLeft64(mask, turn)>>(64-8*size))
			}
		}
	}
	return masks
}

// randomInst returns a valid instruction with random operands.
func randomInst(random *rand.Rand, op Op, size uint8, masks []uint64) Inst {
	in, width := Inst{Op: op, Size: size}, 8*int64(size)
	order := random.Perm(int(SP)) // some instructions need registers that differ
	for i, o := range table[op].form {
		in.Regs[i] = Reg(order[i])
		if o.isVector() {
			in.Regs[i] = V0 + Reg(random.IntN(32))
		}
		switch o.kind() {
		case rOrSP, base:
			in.Regs[i] = pick(random, in.Regs[i], SP)
		case lane:
			in.Imm = random.Int64N(16 / int64(size))
		case lane2:
			in.Imm = Pair(int(in.Imm), random.IntN(16/int(size)))
		case address:
			in.Regs[1], in.Regs[2] = pick(random, in.Regs[1], SP), pick(random, NoReg, NoReg, Reg(order[2]))
			in.Imm = pick(random, 0, log2(size))
			if in.Regs[2] == NoReg {
				in.Imm = pick(random, 0, -256, 255, 3, 4095*int64(size))
			}
			return in
		case imm12:
			in.Imm = random.Int64N(1<<12) << pick(random, 0, 12)
		case bitmask:
			in.Imm = int64(pick(random, masks...))
		case chunk:
			in.Imm = Pair(random.IntN(1<<16), 16*random.IntN(int(size)/2))
		case shifted, left, right, rotation, laneLeft:
			in.Imm = random.Int64N(width)
		case laneRight:
			in.Imm = 1 + random.Int64N(width)
		case extended:
			in.Imm = random.Int64N(MaxExtendedShift + 1)
		case byteCount, cond, notCond:
			in.Imm = random.Int64N(int64(len(conditionNames)))
		case filler:
			in.Imm = -random.Int64N(2)
		case far, near:
			in.Imm = pick[int64](random, 4, -4, -1<<20, 1<<20-4)
		case condition:
			in.Imm = Pair(random.IntN(len(conditionNames)), pick(random, 4, -4, -1<<20, 1<<20-4))
		case page:
			in.Imm = pageBytes * (random.Int64N(1<<21) - 1<<20)
		}
	}
	return in
}

func TestLLVMEncodesTheTextAlike(t *testing.T) {
	testenv.NeedPackage(t, "llvm", "llvm-mc")
	random := rand.New(rand.NewPCG(1, 2))
	var insts []Inst
	var text, complaints strings.Builder
	for size := uint8(1); size <= 16; size *= 2 {
		masks := bitmasks(min(size, 8))
		for op := range NumOps {
			for i := 0; i < 30 && table[op].sizes&size != 0; i++ {
				insts = append(insts, randomInst(random, op, size, masks))
				fmt.Fprintln(&text, insts[len(insts)-1])
			}
		}
	}
	command := exec.Command("llvm-mc", "-triple=aarch64", "-mattr=+dotprod", "-show-encoding")
	command.Stdin, command.Stderr = strings.NewReader(text.String()), &complaints
	output, err := command.Output()
	require.Empty(t, complaints.String())
	require.NoError(t, err)
	want := regexp.MustCompile(`encoding: \[(.*)\]`).FindAllStringSubmatch(string(output), -1)
	require.Len(t, want, len(insts))
	for i, in := range insts {
		got := fmt.Sprintf("% #x", binary.LittleEndian.AppendUint32(nil, in.Encode()))
		require.Equal(t, want[i][1], strings.ReplaceAll(got, " ", ","), in.String())
	}
}

func TestBitmasksAreToldFromTheirNeighbours(t *testing.T) {
	for _, size := range []uint8{4, 8} {
		valid := map[uint64]bool{}
		for _, mask := range bitmasks(size) {
			valid[mask] = true
		}
		for mask := range valid {
			for bit := range 8 * size {
				if other := mask ^ 1<<bit; !IsBitmask(mask, size) || IsBitmask(other, size) != valid[other] {
					t.Fatalf("size %d: %#x or %#x is misjudged", size, mask, other)
				}
			}
		}
	}
}

func TestAnOperandThatDoesNotFitIsRefused(t *testing.T) {
	for _, in := range []Inst{
		{Op: ADDI, Size: 8, Imm: 4097},
		{Op: LDR, Size: 8, Regs: [4]Reg{0, 1, NoReg}, Imm: 257},
		{Op: ADD, Size: 8, Regs: [4]Reg{0, SP, 1}},
		{Op: VMUL, Size: 8, Regs: [4]Reg{V0, V0, V0}},
	} {
		assert.Panics(t, func() { in.Encode() }, in.String())
	}
}

func TestJumpsGrowOnlyWhenTheyMust(t *testing.T) {
	const reach = 1<<20/InstBytes - 2
	for gap, want := range map[int][]Inst{
		reach:     {{Op: BCOND, Size: 8, Imm: Pair(int(Less), 1<<20-4)}},
		reach + 1: {{Op: BCOND, Size: 8, Imm: Pair(int(GreaterOrEqual), 8)}, {Op: B, Size: 8, Imm: 1 << 20}},
	} {
		var asm Assembler
		end := asm.NewLabels(1)
		asm.Jump(Inst{Op: BCOND, Size: 8, Imm: int64(Less)}, end)
		for range gap {
			asm.Add(Inst{Op: NOP, Size: 8})
		}
		asm.Bind(end)
		asm.Add(Inst{Op: RET, Size: 8})
		code := asm.Finish(nil)
		for i, in := range want {
			assert.Equal(t, in.Encode(), binary.LittleEndian.Uint32(code[i*InstBytes:]), in.String())
		}
		assert.Equal(t, fmt.Sprintf("b.lt %#x", len(code)-InstBytes), asm.Text(0))
	}
}
