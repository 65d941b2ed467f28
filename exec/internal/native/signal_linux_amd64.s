#include "go_asm.h"
#include "textflag.h"
#include "goroutine_amd64.h"

// Offsets in the kernel's siginfo_t and ucontext_t.
#define INFO_CODE 8
#define INFO_ADDRESS 16
#define CONTEXT_R15 96
#define CONTEXT_RIP 168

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
