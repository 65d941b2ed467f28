//go:build linux || windows

#include "go_asm.h"
#include "textflag.h"
#include "goroutine_amd64.h"

// func enter(c *control)
//
// Its frame saves BP, and the ABI wrapper restores R14 and X15.
TEXT ·enter(SB), NOSPLIT, $8-8
	MOVQ    c+0(FP), R15
	GOROUTINE(AX)
	MOVQ    AX, control_caller(R15)
	LEAQ    abandon<>(SB), AX
	MOVQ    AX, control_abandon(R15)
	LEAQ    suspend<>(SB), AX
	MOVQ    AX, control_suspend(R15)
	STMXCSR control_goMode(R15)
	LDMXCSR control_mode(R15)
	MOVQ    (control_args+0)(R15), DI
	MOVQ    (control_args+8)(R15), SI
	MOVQ    (control_args+16)(R15), DX
	MOVQ    (control_args+24)(R15), CX
	CALL    onPrivateStack<>(SB)
	MOVQ    $0, control_caller(R15)
	MOVQ    AX, control_result(R15)
	LDMXCSR control_goMode(R15)
	VZEROUPPER
	RET

TEXT onPrivateStack<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ SP, control_goSP(R15)
	MOVQ control_entry(R15), AX
	MOVQ control_top(R15), SP
	CALL AX
	MOVQ control_goSP(R15), SP
	RET

// Generated code jumps here when it is cancelled, and the handler sends it here after a fault.
// It returns in place of onPrivateStack, and trusts nothing on a stack that a kernel may have smashed.
TEXT abandon<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ $1, control_abandoned(R15)
	MOVQ control_goSP(R15), SP
	RET

// Generated code calls suspend to reach the host. It returns in place of onPrivateStack, leaves the
// private stack as it stands, and makes resume the next entry.
TEXT suspend<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ SP, BX
	MOVQ $1, control_suspended(R15)
	MOVQ BX, control_kept(R15)
	MOVQ 8(BX), AX
	MOVQ AX, control_args(R15)
	LEAQ resume<>(SB), AX
	MOVQ AX, control_entry(R15)
	MOVQ control_goSP(R15), SP
	RET

// resume returns in place of suspend.
TEXT resume<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ control_kept(R15), BX
	MOVQ control_result(R15), AX
	MOVQ AX, 8(BX)
	MOVQ BX, SP
	RET

// func cpuid(leaf uint32) (eax, ecx uint32)
TEXT ·cpuid(SB), NOSPLIT, $0-16
	MOVL leaf+0(FP), AX
	XORL CX, CX
	CPUID
	MOVL AX, eax+8(FP)
	MOVL CX, ecx+12(FP)
	RET
