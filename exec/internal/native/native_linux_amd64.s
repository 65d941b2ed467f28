#include "go_asm.h"
#include "textflag.h"

// Offsets in the kernel's siginfo_t and ucontext_t.
#define INFO_CODE 8
#define INFO_ADDRESS 16
#define CONTEXT_R15 96
#define CONTEXT_RIP 168

// GOROUTINE loads the thread's current goroutine, which is 0 on a thread that Go does not know.
#define GOROUTINE(r) MOVQ TLS, r; MOVQ 0(r)(TLS*1), r

// func enter(c *control)
//
// Its frame saves BP, and the ABI wrapper restores R14 and X15.
TEXT ·enter(SB), NOSPLIT, $8-8
	MOVQ    c+0(FP), R15
	GOROUTINE(AX)
	MOVQ    AX, control_caller(R15)
	LEAQ    abandon<>(SB), AX
	MOVQ    AX, control_abandon(R15)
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

// void handler(int signal, siginfo_t *info, ucontext_t *context)
//
// A signal is ours if the hardware raised it, R15 points at a control block, and this thread is
// in a call through that block. RSP tells nothing, since a function that overruns a private array
// restores it from the spoilt frame. Any other signal goes to the chained handler, as if from the kernel.
TEXT handler<>(SB), NOSPLIT|NOFRAME, $0-0
	CMPL  INFO_CODE(SI), $0
	JLE   chain
	MOVQ  CONTEXT_R15(DX), R8
	LEAQ  ·controls(SB), CX
	MOVQ  R8, AX
	SUBQ  CX, AX
	TESTQ $~((const_maxThreads-1)*const_controlSize), AX
	JNZ   chain
	GOROUTINE(AX)
	TESTQ AX, AX
	JZ    chain
	CMPQ  AX, control_caller(R8)
	JNE   chain

	MOVL DI, DI
	MOVQ DI, control_signal(R8)
	MOVQ INFO_ADDRESS(SI), AX
	MOVQ AX, control_address(R8)
	MOVQ CONTEXT_RIP(DX), AX
	MOVQ AX, control_pc(R8)
	MOVQ control_abandon(R8), AX
	MOVQ AX, CONTEXT_RIP(DX)
	RET

chain:
	LEAQ ·chained(SB), CX
	MOVL DI, AX
	MOVQ (CX)(AX*8), CX
	XORL AX, AX
	JMP  CX

// func handlerAddress() uint64
TEXT ·handlerAddress(SB), NOSPLIT, $0-8
	LEAQ handler<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET

// func featureBits() uint32
TEXT ·featureBits(SB), NOSPLIT, $0-4
	MOVL $1, AX
	XORL CX, CX
	CPUID
	MOVL CX, ret+0(FP)
	RET
