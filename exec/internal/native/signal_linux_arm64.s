#include "go_asm.h"
#include "textflag.h"

// Offsets in the kernel's siginfo_t and ucontext_t.
#define INFO_CODE 8
#define INFO_ADDRESS 16
#define CONTEXT_X26 392
#define CONTEXT_X28 408
#define CONTEXT_PC 440

// void handler(int signal, siginfo_t *info, ucontext_t *context)
//
// A signal is ours if the hardware raised it, X26 points at a control block, and X28 holds the goroutine
// that is in a call through that block. Any other signal goes to the chained handler, as if from the kernel.
TEXT handler<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVWU R0, R0
	MOVW  INFO_CODE(R1), R3
	CMP   $0, R3
	BLE   chain
	MOVD  CONTEXT_X26(R2), R4
	MOVD  $·controls(SB), R3
	SUB   R3, R4, R3
	TST   $~((const_maxThreads-1)*const_controlSize), R3
	BNE   chain
	MOVD  control_caller(R4), R3
	CBZ   R3, chain
	MOVD  CONTEXT_X28(R2), R5
	CMP   R3, R5
	BNE   chain

	MOVD R0, control_signal(R4)
	MOVD INFO_ADDRESS(R1), R3
	MOVD R3, control_address(R4)
	MOVD CONTEXT_PC(R2), R3
	MOVD R3, control_pc(R4)
	MOVD control_abandon(R4), R3
	MOVD R3, CONTEXT_PC(R2)
	RET

chain:
	MOVD $·chained(SB), R3
	MOVD (R3)(R0<<3), R16
	JMP  (R16)

// func handlerAddress() uint64
TEXT ·handlerAddress(SB), NOSPLIT, $0-8
	MOVD $handler<>(SB), R0
	MOVD R0, ret+0(FP)
	RET
