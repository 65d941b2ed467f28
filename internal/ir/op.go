package ir

// Op is an operation. Every result is defined for every input, so that the engines agree bit for
// bit, except that any NaN may stand for any other. Operations work lane by lane unless noted.
type Op uint8

// The operations, each with its arguments.
const (
	OpInvalid Op = iota

	// Values that belong to no block and are available everywhere.
	OpConst  // Aux holds the bits of one lane, zero-extended; a vector repeats them
	OpUndef  // any value; engines use zero
	OpParam  // Aux is the index
	OpGlobal // the address of Sym, a *Global

	OpPhi  // one argument per predecessor; phis come first in a block
	OpCopy // (x) left by ReplaceWith until Func.Sweep

	// Integers. The bitwise operations also take Bool. Shift counts are taken modulo the width.
	OpAdd
	OpSub
	OpMul
	OpSMulHi
	OpUMulHi
	OpSDiv // for all four divisions a divisor of 0 acts as 1; MIN / -1 wraps, with remainder 0
	OpUDiv
	OpSRem
	OpURem
	OpAnd
	OpOr
	OpXor
	OpShl
	OpLShr
	OpAShr
	OpRotL
	OpSMin
	OpSMax
	OpUMin
	OpUMax
	OpAbs // MIN stays MIN
	OpClz // the width for 0
	OpCtz // the width for 0
	OpPopCount

	// Arithmetic on the bytes or the halves of each I32, made by the back end.
	OpDotSS         // (x, y, z) z plus the four products of signed bytes
	OpDotUS         // likewise, where those of x are unsigned
	OpDotUU         // likewise, where all are unsigned
	OpDotHalves     // (x, y, z) z plus the two products of signed halves
	OpByteDistances // (x, y) the absolute difference of each pair of unsigned bytes

	// IEEE 754 arithmetic, rounded to nearest even, with denormals.
	OpFAdd
	OpFSub
	OpFMul
	OpFDiv
	OpFMin // x < y ? x : y
	OpFMax // x > y ? x : y
	OpFMA  // x*y + z, rounded once
	OpFNeg
	OpFAbs
	OpSqrt
	OpFloor
	OpCeil
	OpRoundToZero
	OpRoundToEven

	// Comparisons give Bool. Integer comparisons also take pointers.
	OpEq
	OpNe
	OpSLt
	OpSLe
	OpULt
	OpULe
	OpFEq
	OpFNe // true if either is NaN; the other three are false then
	OpFLt
	OpFLe

	OpSelect // (condition, x, y); the condition is a scalar or has the lanes of x

	// Conversions.
	OpTrunc    // to a narrower integer, never to Bool
	OpZExt     // from a narrower integer or Bool
	OpSExt     // from a narrower integer or Bool
	OpFExt     // F32 to F64
	OpFNarrow  // F64 to F32
	OpSIToF    // from I32 or I64
	OpUIToF    // from I32 or I64
	OpFToSI    // to I32 or I64, toward zero; NaN and values out of range give MIN
	OpFToUI    // to I32 or I64: x >= -MIN ? FToSI(x + MIN) ^ MIN : FToSI(x)
	OpHalfToF  // I16 to F32
	OpFToHalf  // F32 to I16, to nearest even
	OpBitcast  // between types of one Size, whose lanes may differ, or between pointer types
	OpPtrToInt // to I64
	OpIntToPtr // from I64

	// Moves between lanes.
	OpSplat    // (scalar)
	OpConcat   // (parts...) scalars and vectors, end to end
	OpExtract  // (vector) the lanes from Aux on, as many as the result has
	OpInsert   // (vector, scalar) replaces lane Aux
	OpShuffle  // (vector) lane i of the result is lane Sym.(Pattern)[i]
	OpAny      // (mask) to a scalar Bool
	OpAll      // (mask) to a scalar Bool
	OpMaskBits // (mask of up to 64 lanes) to I64, with lane i in bit i

	// Memory. Engines accept any alignment; where Aux is an alignment, it is what the source promised.
	// The Sym of a load, a store, an atomic update or a fence may be an Ordering.
	OpAlloca  // in the entry block: private memory for Sym, a *Variable
	OpPtrAdd  // (pointer, I32 or I64 index) pointer + signed index * Aux, with Aux > 0
	OpLoad    // (pointer); Aux is the alignment
	OpStore   // (pointer, x); Aux is the alignment
	OpMemCopy // (to, from) Aux bytes; the two are equal or disjoint
	OpMemZero // (pointer) Aux bytes
	OpAtomic  // (pointer, I32, I64 or a half's I16 x) applies AtomicOp(Aux), sequentially consistent; gives the old value
	OpCmpXchg // (pointer, expected, x) gives the old value
	OpFence   // orders memory between threads; Aux holds the fence flags

	// Memory per lane, made by the vectorizer. With a mask of N lanes the data has K*N lanes: each lane
	// reads or writes K adjacent elements, and element k of lane i is data lane k*N+i. A lane that is
	// off touches no memory and reads zero. Where stores overlap, the highest lane wins.
	OpLoadLanes  // (pointer, I64 stride, mask) lane i is at pointer + i*stride bytes
	OpStoreLanes // (pointer, I64 stride, mask, data)
	OpGather     // (pointer, I32 or I64 indexes, mask) lane i is at pointer + signed index[i] * Aux
	OpScatter    // (pointer, indexes, mask, data)

	// Queries about the launch, which the vectorizer removes. Aux is the dimension, 0 to 2. The type is
	// I64, or I32 where the answer is known to be below 2^31.
	OpGlobalID
	OpLocalID
	OpGroupID
	OpGlobalSize
	OpLocalSize    // of this work-group, which is smaller where the range ends inside it
	OpEnqueuedSize // the local size that the launch asked for
	OpGlobalOffset
	OpNumGroups
	OpWorkDim    // always I32
	OpEnqueueLog // a global pointer to the launch's log of device-side enqueue
	OpLane       // the I32 place of the work-item in its sub-group

	OpImageFormat // (image) the I32 Format of its descriptor, which a launch may know in advance
	OpInSpace     // (generic pointer) whether it points into Space(Aux); see Variable.AsGlobal

	// Operations on scalars across a sub-group, which the vectorizer removes. They are convergent: the active
	// work-items are those that come by any path in the same iteration of every loop around the operation.
	OpExchange    // (x, I32 lane) the x of that lane modulo SubGroupSize, or zero if it is inactive
	OpBallot      // (Bool) to I32, with bit i set if lane i is active and true
	OpCombine     // (x) reduces or scans the active lanes, as Combination(Aux) says
	OpLaneBarrier // orders memory between the active lanes; Aux holds the fence flags

	OpClock // an I64 count of ticks, which never falls on one thread

	OpBarrier     // Aux holds the fence flags
	OpPrintf      // (format, arguments...) to I32; engines expand it before they run
	OpPrintRecord // (private pointer) to I32: the host prints the record of one OpPrintf, and gives its result
	OpPoll        // abandons the launch if it was cancelled
	OpPrefetch    // (pointer) hints that the memory will soon be read; never faults
	OpCall        // (arguments...) calls Sym, a *Func
	OpChild       // the I32 index of Sym, a *Func, in Module.Children; linking makes it a constant

	// Terminators: the last value of every block.
	OpJump
	OpBranch // (Bool) to Succs[0] if true, else to Succs[1], a different block
	OpReturn // () or (x)

	// NumOps is the length of a table indexed by Op.
	NumOps
)

// ArrayLen may be the Sym of an OpPtrAdd that indexes an array inside a larger object. The checker holds
// the index to it, and nothing else may rely on it.
type ArrayLen int64

// TableBytes may be the Sym of an OpGather. Every active lane lies within so many bytes from the pointer, and a machine
// may read them all, up to a multiple of 64. Those of an OpStoreLanes are its lanes, and it may rewrite those that are off.
type TableBytes int

// Pattern lists the source lane for each lane of a shuffle.
type Pattern []uint16

// Class is a set of kinds of operation. Every operation is of one kind, and its number means nothing.
type Class uint32

// The classes.
const (
	ClassLeaf       Class = 1 << iota
	ClassArithmetic       // Add, Sub and Mul
	ClassMulHigh
	ClassDivision // quotients and remainders
	ClassBitwise
	ClassShift // and rotation
	ClassMinMax
	ClassIntUnary
	ClassPacked // on the small integers within a word
	ClassFloatArithmetic
	ClassRounding
	ClassEquality   // of integers and pointers
	ClassInequality // likewise
	ClassFloatCompare
	ClassResize // between integers
	ClassFloatConversion
	ClassCast // keeps the bits
	ClassLaneMove
	ClassMaskReduction
	ClassAddress
	ClassAccess
	ClassAtomic
	ClassLaneAccess
	ClassRangeQuery // has a dimension
	ClassSubGroup
	ClassOther // has no kin

	ClassIntBinary  = ClassArithmetic | ClassMulHigh | ClassDivision | ClassBitwise | ClassShift | ClassMinMax
	ClassInt        = ClassIntBinary | ClassIntUnary
	ClassFloat      = ClassFloatArithmetic | ClassRounding
	ClassIntCompare = ClassEquality | ClassInequality
	ClassCompare    = ClassIntCompare | ClassFloatCompare
	ClassConversion = ClassResize | ClassFloatConversion | ClassCast
)

// Ops lists the operations that belong to any of the classes.
func (c Class) Ops() (members []Op) {
	for op := range NumOps {
		if op.In(c) {
			members = append(members, op)
		}
	}
	return members
}

// Traits are what passes need to know of an operation without naming it.
type Traits uint16

// The traits.
const (
	Floating    Traits = 1 << iota // belongs to no block
	Pure                           // depends only on its arguments and cannot fault, so it may move or go
	Lanewise                       // lane i of the result depends only on lane i of each argument
	Commutative                    // the first two arguments may swap
	Query                          // asks about the launch or the work-item
	Reads                          // reads memory
	Effects                        // writes memory or must stay for another reason
	Hint                           // has no result and no effect, but stays for the sake of speed
	Lockstep                       // needs the work-items of a sub-group to step together
	Terminator
)

// Variadic is the Arity of an operation that takes any number of arguments.
const Variadic = -1

const (
	lanewise    = Pure | Lanewise
	commutative = lanewise | Commutative
	query       = Pure | Query
	ordered     = Reads | Effects
)

var ops = [NumOps]struct {
	name   string
	class  Class
	arity  int
	traits Traits
}{
	OpInvalid:       {"invalid", ClassOther, 0, 0},
	OpConst:         {"const", ClassLeaf, 0, Floating | Pure},
	OpUndef:         {"undef", ClassLeaf, 0, Floating | Pure},
	OpParam:         {"param", ClassLeaf, 0, Floating | Pure},
	OpGlobal:        {"global", ClassLeaf, 0, Floating | Pure},
	OpPhi:           {"phi", ClassOther, Variadic, 0},
	OpCopy:          {"copy", ClassOther, 1, Pure},
	OpAdd:           {"add", ClassArithmetic, 2, commutative},
	OpSub:           {"sub", ClassArithmetic, 2, lanewise},
	OpMul:           {"mul", ClassArithmetic, 2, commutative},
	OpSMulHi:        {"smulhi", ClassMulHigh, 2, commutative},
	OpUMulHi:        {"umulhi", ClassMulHigh, 2, commutative},
	OpSDiv:          {"sdiv", ClassDivision, 2, lanewise},
	OpUDiv:          {"udiv", ClassDivision, 2, lanewise},
	OpSRem:          {"srem", ClassDivision, 2, lanewise},
	OpURem:          {"urem", ClassDivision, 2, lanewise},
	OpAnd:           {"and", ClassBitwise, 2, commutative},
	OpOr:            {"or", ClassBitwise, 2, commutative},
	OpXor:           {"xor", ClassBitwise, 2, commutative},
	OpShl:           {"shl", ClassShift, 2, lanewise},
	OpLShr:          {"lshr", ClassShift, 2, lanewise},
	OpAShr:          {"ashr", ClassShift, 2, lanewise},
	OpRotL:          {"rotl", ClassShift, 2, lanewise},
	OpSMin:          {"smin", ClassMinMax, 2, commutative},
	OpSMax:          {"smax", ClassMinMax, 2, commutative},
	OpUMin:          {"umin", ClassMinMax, 2, commutative},
	OpUMax:          {"umax", ClassMinMax, 2, commutative},
	OpAbs:           {"abs", ClassIntUnary, 1, lanewise},
	OpClz:           {"clz", ClassIntUnary, 1, lanewise},
	OpCtz:           {"ctz", ClassIntUnary, 1, lanewise},
	OpPopCount:      {"popcount", ClassIntUnary, 1, lanewise},
	OpDotSS:         {"dotss", ClassPacked, 3, lanewise},
	OpDotUS:         {"dotus", ClassPacked, 3, lanewise},
	OpDotUU:         {"dotuu", ClassPacked, 3, lanewise},
	OpDotHalves:     {"dothalves", ClassPacked, 3, lanewise},
	OpByteDistances: {"bytedistances", ClassPacked, 2, lanewise},
	OpFAdd:          {"fadd", ClassFloatArithmetic, 2, commutative},
	OpFSub:          {"fsub", ClassFloatArithmetic, 2, lanewise},
	OpFMul:          {"fmul", ClassFloatArithmetic, 2, commutative},
	OpFDiv:          {"fdiv", ClassFloatArithmetic, 2, lanewise},
	OpFMin:          {"fmin", ClassFloatArithmetic, 2, lanewise},
	OpFMax:          {"fmax", ClassFloatArithmetic, 2, lanewise},
	OpFMA:           {"fma", ClassFloatArithmetic, 3, commutative},
	OpFNeg:          {"fneg", ClassFloatArithmetic, 1, lanewise},
	OpFAbs:          {"fabs", ClassFloatArithmetic, 1, lanewise},
	OpSqrt:          {"sqrt", ClassFloatArithmetic, 1, lanewise},
	OpFloor:         {"floor", ClassRounding, 1, lanewise},
	OpCeil:          {"ceil", ClassRounding, 1, lanewise},
	OpRoundToZero:   {"roundtozero", ClassRounding, 1, lanewise},
	OpRoundToEven:   {"roundtoeven", ClassRounding, 1, lanewise},
	OpEq:            {"eq", ClassEquality, 2, commutative},
	OpNe:            {"ne", ClassEquality, 2, commutative},
	OpSLt:           {"slt", ClassInequality, 2, lanewise},
	OpSLe:           {"sle", ClassInequality, 2, lanewise},
	OpULt:           {"ult", ClassInequality, 2, lanewise},
	OpULe:           {"ule", ClassInequality, 2, lanewise},
	OpFEq:           {"feq", ClassFloatCompare, 2, commutative},
	OpFNe:           {"fne", ClassFloatCompare, 2, commutative},
	OpFLt:           {"flt", ClassFloatCompare, 2, lanewise},
	OpFLe:           {"fle", ClassFloatCompare, 2, lanewise},
	OpSelect:        {"select", ClassOther, 3, lanewise},
	OpTrunc:         {"trunc", ClassResize, 1, lanewise},
	OpZExt:          {"zext", ClassResize, 1, lanewise},
	OpSExt:          {"sext", ClassResize, 1, lanewise},
	OpFExt:          {"fext", ClassFloatConversion, 1, lanewise},
	OpFNarrow:       {"fnarrow", ClassFloatConversion, 1, lanewise},
	OpSIToF:         {"sitof", ClassFloatConversion, 1, lanewise},
	OpUIToF:         {"uitof", ClassFloatConversion, 1, lanewise},
	OpFToSI:         {"ftosi", ClassFloatConversion, 1, lanewise},
	OpFToUI:         {"ftoui", ClassFloatConversion, 1, lanewise},
	OpHalfToF:       {"halftof", ClassFloatConversion, 1, lanewise},
	OpFToHalf:       {"ftohalf", ClassFloatConversion, 1, lanewise},
	OpBitcast:       {"bitcast", ClassCast, 1, Pure},
	OpPtrToInt:      {"ptrtoint", ClassCast, 1, Pure},
	OpIntToPtr:      {"inttoptr", ClassCast, 1, Pure},
	OpSplat:         {"splat", ClassLaneMove, 1, Pure},
	OpConcat:        {"concat", ClassLaneMove, Variadic, Pure},
	OpExtract:       {"extract", ClassLaneMove, 1, Pure},
	OpInsert:        {"insert", ClassLaneMove, 2, Pure},
	OpShuffle:       {"shuffle", ClassLaneMove, 1, Pure},
	OpAny:           {"any", ClassMaskReduction, 1, Pure},
	OpAll:           {"all", ClassMaskReduction, 1, Pure},
	OpMaskBits:      {"maskbits", ClassMaskReduction, 1, Pure},
	OpAlloca:        {"alloca", ClassAddress, 0, 0},
	OpPtrAdd:        {"ptradd", ClassAddress, 2, Pure},
	OpLoad:          {"load", ClassAccess, 1, Reads},
	OpStore:         {"store", ClassAccess, 2, Effects},
	OpMemCopy:       {"memcopy", ClassAccess, 2, ordered},
	OpMemZero:       {"memzero", ClassAccess, 1, Effects},
	OpAtomic:        {"atomic", ClassAtomic, 2, ordered},
	OpCmpXchg:       {"cmpxchg", ClassAtomic, 3, ordered},
	OpFence:         {"fence", ClassOther, 0, ordered},
	OpLoadLanes:     {"loadlanes", ClassLaneAccess, 3, Reads},
	OpStoreLanes:    {"storelanes", ClassLaneAccess, 4, Effects},
	OpGather:        {"gather", ClassLaneAccess, 3, Reads},
	OpScatter:       {"scatter", ClassLaneAccess, 4, Effects},
	OpGlobalID:      {"globalid", ClassRangeQuery, 0, query},
	OpLocalID:       {"localid", ClassRangeQuery, 0, query},
	OpGroupID:       {"groupid", ClassRangeQuery, 0, query},
	OpGlobalSize:    {"globalsize", ClassRangeQuery, 0, query},
	OpLocalSize:     {"localsize", ClassRangeQuery, 0, query},
	OpEnqueuedSize:  {"enqueuedsize", ClassRangeQuery, 0, query},
	OpGlobalOffset:  {"globaloffset", ClassRangeQuery, 0, query},
	OpNumGroups:     {"numgroups", ClassRangeQuery, 0, query},
	OpWorkDim:       {"workdim", ClassOther, 0, query},
	OpEnqueueLog:    {"enqueuelog", ClassOther, 0, query},
	OpImageFormat:   {"imageformat", ClassOther, 1, Reads},
	OpInSpace:       {"inspace", ClassOther, 1, Pure},
	OpLane:          {"lane", ClassOther, 0, query | Lockstep},
	OpExchange:      {"exchange", ClassSubGroup, 2, Lockstep},
	OpBallot:        {"ballot", ClassSubGroup, 1, Lockstep},
	OpCombine:       {"combine", ClassSubGroup, 1, Lockstep},
	OpLaneBarrier:   {"lanebarrier", ClassSubGroup, 0, ordered | Lockstep},
	OpClock:         {"clock", ClassOther, 0, ordered},
	OpBarrier:       {"barrier", ClassOther, 0, ordered},
	OpPrintf:        {"printf", ClassOther, Variadic, ordered},
	OpPrintRecord:   {"printrecord", ClassOther, 1, ordered},
	OpPoll:          {"poll", ClassOther, 0, Effects},
	OpPrefetch:      {"prefetch", ClassOther, 1, Hint},
	OpCall:          {"call", ClassOther, Variadic, ordered},
	OpChild:         {"child", ClassOther, 0, Pure},
	OpJump:          {"jump", ClassOther, 0, Effects | Terminator},
	OpBranch:        {"branch", ClassOther, 1, Effects | Terminator},
	OpReturn:        {"return", ClassOther, Variadic, Effects | Terminator},
}

func (op Op) String() string { return ops[op].name }

// OpNamed returns the operation whose String is name.
func OpNamed(name string) (Op, bool) {
	for op := range NumOps {
		if ops[op].name == name {
			return op, true
		}
	}
	return OpInvalid, false
}

// Arity returns the number of arguments, or Variadic.
func (op Op) Arity() int { return ops[op].arity }

// Is reports whether op has any of the traits.
func (op Op) Is(traits Traits) bool { return ops[op].traits&traits != 0 }

// In reports whether op belongs to any of the classes.
func (op Op) In(classes Class) bool { return ops[op].class&classes != 0 }

// IsCompare reports whether op is an integer or floating-point comparison.
func (op Op) IsCompare() bool { return op.In(ClassCompare) }

// IsExtension reports whether op widens an integer, with its sign or with zeros.
func (op Op) IsExtension() bool { return op == OpSExt || op == OpZExt }

// IsPointerStep reports whether a pointer that op yields is derived from its first argument alone.
func (op Op) IsPointerStep() bool { return op == OpPtrAdd || op == OpBitcast }
