#include "go_asm.h"
#include "textflag.h"

#define INNER_SHAREABLE $0xb
#define FULL_SYSTEM $0xf

// func enter(c *control)
TEXT ·enter(SB), NOSPLIT|NOFRAME, $0-8
	MOVD c+0(FP), R26
	MOVD g, control_caller(R26)
	MOVD $abandon<>(SB), R4
	MOVD R4, control_abandon(R26)
	MOVD $suspend<>(SB), R4
	MOVD R4, control_suspend(R26)
	MOVD R30, control_goLink(R26)
	MOVD RSP, R4
	MOVD R4, control_goSP(R26)
	MRS  FPCR, R4
	MOVW R4, control_goMode(R26)
	CBZ  R4, 2(PC)
	MSR  ZR, FPCR

	// Another core may have written the code, where this one has fetched older instructions.
	ISB  FULL_SYSTEM
	LDP  (control_args+0)(R26), (R0, R1)
	LDP  (control_args+16)(R26), (R2, R3)
	MOVD control_top(R26), R4
	MOVD R4, RSP
	MOVD control_entry(R26), R4
	CALL (R4)
	MOVD R0, control_result(R26)
	JMP  leave<>(SB)

// Generated code jumps here when it is cancelled, and the handler sends it here after a fault.
TEXT abandon<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD $1, R4
	MOVD R4, control_abandoned(R26)
	JMP  leave<>(SB)

// Generated code calls suspend to reach the host. It leaves the private stack as it stands, and makes
// resume the next entry.
TEXT suspend<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD $1, R4
	MOVD R4, control_suspended(R26)
	MOVD RSP, R4
	MOVD R4, (control_kept+0)(R26)
	MOVD R25, (control_kept+8)(R26)
	MOVD R30, (control_kept+16)(R26)
	MOVD (R4), R4
	MOVD R4, control_args(R26)
	MOVD $resume<>(SB), R4
	MOVD R4, control_entry(R26)
	JMP  leave<>(SB)

// resume returns in place of suspend.
TEXT resume<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD (control_kept+0)(R26), R4
	MOVD (control_kept+8)(R26), R25
	MOVD (control_kept+16)(R26), R30
	MOVD control_result(R26), R5
	MOVD R5, (R4)
	MOVD R4, RSP
	RET

// leave returns in place of enter, and trusts nothing on a stack that a kernel may have smashed.
TEXT leave<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD  control_goSP(R26), R4
	MOVD  R4, RSP
	MOVD  control_goLink(R26), R30
	MOVD  ZR, control_caller(R26)
	MOVWU control_goMode(R26), R4
	CBZ   R4, 2(PC)
	MSR   R4, FPCR
	RET

// FIRST_LINE leaves in R3 the bytes of a cache line, whose log in words is at a bit of CTR_EL0, and in R4
// the start of the first.
#define FIRST_LINE(bit) \
	MRS  CTR_EL0, R2;     \
	UBFX $bit, R2, $4, R2; \
	MOVD $4, R3;          \
	LSL  R2, R3;          \
	NEG  R3, R4;          \
	AND  R0, R4

// func syncCaches(start, end uint64)
//
// It cleans the data cache to where the two caches meet, and then drops the lines of the instruction cache.
TEXT ·syncCaches(SB), NOSPLIT|NOFRAME, $0-16
	MOVD start+0(FP), R0
	MOVD end+8(FP), R1
	FIRST_LINE(16)

clean:
	DC  CVAU, R4
	ADD R3, R4
	CMP R1, R4
	BLO clean
	DSB INNER_SHAREABLE
	FIRST_LINE(0)

invalidate:
	WORD $0xd50b7524 // IC IVAU, R4, which Go's assembler lacks
	ADD  R3, R4
	CMP  R1, R4
	BLO  invalidate
	DSB  INNER_SHAREABLE
	RET
