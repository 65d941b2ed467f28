package a64

// row describes an instruction.
type row struct {
	name   string
	bits   uint32
	sizing sizing
	sizes  uint8 // the sum of those that it has
	form   form
}

// sizing is how an instruction holds its Size.
type sizing uint8

const (
	fixed       sizing = iota
	wide               // bit 31 is set for 8
	wideTwice          // and so is bit 22
	double             // bit 22 is set for 8
	fromSingle         // bit 22 is set for 4
	lanes              // its log is at bit 22
	shiftedLane        // its bits are at bit 16, above the count of a shift
	oneLane            // it is at bit 16, below the number of a lane
	wideLane           // likewise, and bit 30 is set for 8
	access             // its log is at bit 30, and goes on at bit 23
)

// operand is a kind and, for a register, the place of its number.
type operand uint16

type form [4]operand

// The places, named as in Arm's manual.
const (
	d operand = 0
	n operand = 5
	a operand = 10
	m operand = 16

	placeMask operand = 31
)

// The kinds of register.
const (
	r     operand = (1 + iota) << 5 // general, of Size
	rOrSP                           // likewise, where number 31 is SP
	w
	x
	f // a scalar of Size in a vector register
	s
	dbl
	v     // lanes of Size
	vByte // bytes
	vHalf // lanes of Size, in the low half
	vWide // lanes of twice Size
	lane  // lane Imm, or the first of a Pair
	lane2 // the second of a Pair
	base  // an address that is only a register

	address // a base at n, and an index at m or a displacement

	// The kinds of immediate.
	imm12     // 12 bits, perhaps shifted by 12
	bitmask   // a repeated run of ones
	chunk     // a Pair of 16 bits and their shift
	shifted   // the left shift of the last register
	extended  // likewise, up to 4, in the form that allows SP
	left      // the count of a shift
	right     // likewise
	rotation  // likewise
	laneLeft  // likewise, for lanes
	laneRight // likewise
	byteCount
	filler // 0 or -1
	cond
	notCond
	counter   // the name of a system register
	far       // the distance of a jump
	near      // likewise, within 1 MB
	condition // a Pair of a condition and a near distance
	page      // the distance between two pages of 4 KB
)

func (o operand) kind() operand { return o &^ placeMask }

// The forms that several instructions have.
var (
	rr        = form{r | d, r | n}
	rrr       = form{r | d, r | n, r | m}
	rrShifted = form{r | d, r | n, r | m, shifted}
	fromM     = form{r | d, r | m}
	xw        = form{x | d, w | n}
	xww       = form{x | d, w | n, w | m}
	addImm    = form{rOrSP | d, rOrSP | n, imm12}
	logicImm  = form{rOrSP | d, r | n, bitmask}
	move      = form{r | d, chunk}
	ff        = form{f | d, f | n}
	fff       = form{f | d, f | n, f | m}
	ffff      = form{f | d, f | n, f | m, f | a}
	vv        = form{v | d, v | n}
	vvv       = form{v | d, v | n, v | m}
	bytewise  = form{vByte | d, vByte | n, vByte | m}
	across    = form{f | d, v | n}
	widenLow  = form{vWide | d, vHalf | n}
	widenHigh = form{vWide | d, v | n}
	narrowing = form{vHalf | d, vWide | n}
	vRight    = form{v | d, v | n, laneRight}
)

// Registers returns how many of Inst.Regs the instruction names before its address, if it has one.
func (op Op) Registers() (count int) {
	for _, o := range table[op].form {
		if o != 0 && o < address {
			count++
		}
	}
	return count
}

// StartsWithVector reports whether the first operand is a vector register.
func (op Op) StartsWithVector() bool { return table[op].form[0].isVector() }

func (o operand) isVector() bool { return o >= f && o < base }

// HasAddress reports whether the last operand is an address with an index or a displacement.
func (op Op) HasAddress() bool { return table[op].form[1] == address }
