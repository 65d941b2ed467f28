package a64

// Op is an instruction. A V marks the vector form of one that scalars have too, and an I the form with a constant.
type Op uint8

// The instructions.
const (
	// Integers.
	ADD Op = iota
	SUB
	AND
	BIC
	ORR
	EOR
	ADDX
	ADDI
	SUBI
	ANDI
	ORRI
	EORI
	MOV
	NEG
	MVN
	MOVZ
	MOVN
	MOVK
	ADRP
	LSL
	LSR
	ASR
	ROR
	LSLI
	LSRI
	ASRI
	EXTR
	SXTB
	SXTH
	SXTW
	RBIT
	CLZ
	MUL
	MSUB
	SMULL
	UMULL
	SMULH
	UMULH
	SDIV
	UDIV

	// Setting and reading the flags.
	CMP
	CMPI
	CMNI
	TST
	FCMP
	CSEL
	CSET
	FCSEL

	// Control.
	B
	BL
	BCOND
	CBZ
	CBNZ
	BR
	BLR
	RET
	NOP
	ISB
	MRS // reads the system's counter

	// Memory. LDRS extends the sign, and a load of a vector clears the rest of it.
	LDR
	LDRS
	STR
	VLDR
	VSTR
	LDAXR
	STLXR
	DMB

	// Scalar floats. A conversion has the Size of its integer, and a name that ends with the kind of its float.
	FADD
	FSUB
	FMUL
	FMADD
	FMSUB
	FNMADD
	FNMSUB
	FABS
	FNEG
	FRINTN
	FRINTP
	FRINTM
	FRINTZ
	SCVTFS
	SCVTFD
	UCVTFS
	UCVTFD
	FCVTZSS
	FCVTZSD
	FDIV
	FSQRT

	// Vectors of floats.
	VFDIV
	VFSQRT
	VFADD
	VFSUB
	VFMUL
	FMLA
	FMLS
	VFABS
	VFNEG
	VFRINTN
	VFRINTP
	VFRINTM
	VFRINTZ
	FCMEQ
	FCMGE
	FCMGT
	FACGT
	VSCVTF
	VUCVTF
	VFCVTZS
	FCVTL
	FCVTL2
	FCVTN

	// Vectors of integers. An instruction that widens is followed by its twin for the high half.
	VMUL
	SDOT // only where the target has DotProducts
	UDOT // likewise
	VSMULL
	VSMULL2
	VUMULL
	VUMULL2
	VADD
	VSUB
	UABD
	ADDP
	SMAX
	SMIN
	UMAX
	UMIN
	SSHL
	USHL
	CMEQ
	CMGT
	CMGE
	CMHI
	CMHS
	VNEG
	VABS
	VCLZ
	CNT
	UADDLP
	ADDV
	UMAXV
	UMINV
	SHL
	USHR
	SSHR
	SRI
	SXTL
	SXTL2
	UXTL
	UXTL2
	XTN

	// Vectors of bits.
	MOVI
	VNOT
	VAND
	VBIC
	VORR
	VEOR
	BSL
	BIT
	BIF

	// Moves between lanes, and between the two files.
	ZIP1
	ZIP2
	UZP1
	UZP2
	TRN1
	TRN2
	EXT
	REV32
	REV64
	DUP
	INS
	DUPR
	FMOV
	UMOV
	SMOV

	NumOps
)
