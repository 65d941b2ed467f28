#include "go_asm.h"
#include "textflag.h"
#include "goroutine_amd64.h"

// Offsets in EXCEPTION_POINTERS, EXCEPTION_RECORD and CONTEXT.
#define POINTERS_RECORD 0
#define POINTERS_CONTEXT 8
#define RECORD_CODE 0
#define RECORD_ADDRESS 40
#define CONTEXT_RSP 152
#define CONTEXT_R15 240
#define CONTEXT_RIP 248

// Offsets in the runtime's g and m.
#define G_M 48
#define G_SCHED_SP 56
#define M_G0 0

#define CONTINUE_SEARCH $0
#define CONTINUE_EXECUTION $-1

// FIND_CALL leaves the context in DX and its control block in R8, and jumps to pass unless R15 points
// at a control block and this thread is in a call through that block.
#define FIND_CALL \
	MOVQ  POINTERS_CONTEXT(CX), DX;                       \
	MOVQ  CONTEXT_R15(DX), R8;                            \
	LEAQ  ·controls(SB), R9;                              \
	MOVQ  R8, AX;                                         \
	SUBQ  R9, AX;                                         \
	TESTQ $~((const_maxThreads-1)*const_controlSize), AX; \
	JNZ   pass;                                           \
	GOROUTINE(AX);                                        \
	TESTQ AX, AX;                                         \
	JZ    pass;                                           \
	CMPQ  AX, control_caller(R8);                         \
	JNE   pass

// LONG onException(EXCEPTION_POINTERS *exception)
//
// Under Control Flow Guard, Windows ends a process that resumes with RSP outside the stack in the thread's TEB.
// That is the stack of g0, and it is free below g0's saved SP. abandon leaves it again without touching it.
// The TEB need not cover the stack that faulted: only the search for frame handlers, which comes later, asks that.
TEXT onException<>(SB), NOSPLIT|NOFRAME, $0-0
	FIND_CALL
	MOVQ POINTERS_RECORD(CX), CX
	MOVL RECORD_CODE(CX), AX
	MOVQ AX, control_signal(R8)
	MOVQ RECORD_ADDRESS(CX), AX
	MOVQ AX, control_address(R8)
	MOVQ CONTEXT_RIP(DX), AX
	MOVQ AX, control_pc(R8)
	MOVQ control_abandon(R8), AX
	MOVQ AX, CONTEXT_RIP(DX)
	MOVQ control_caller(R8), AX
	MOVQ G_M(AX), AX
	MOVQ M_G0(AX), AX
	MOVQ G_SCHED_SP(AX), AX
	MOVQ AX, CONTEXT_RSP(DX)
	MOVL CONTINUE_EXECUTION, AX
	RET

pass:
	MOVL CONTINUE_SEARCH, AX
	RET

// LONG onContinue(EXCEPTION_POINTERS *exception)
TEXT onContinue<>(SB), NOSPLIT|NOFRAME, $0-0
	FIND_CALL
	MOVL CONTINUE_EXECUTION, AX
	RET

pass:
	MOVL CONTINUE_SEARCH, AX
	RET

// func handlerAddresses() (onException, onContinue uintptr)
TEXT ·handlerAddresses(SB), NOSPLIT, $0-16
	LEAQ onException<>(SB), AX
	MOVQ AX, onException+0(FP)
	LEAQ onContinue<>(SB), AX
	MOVQ AX, onContinue+8(FP)
	RET
