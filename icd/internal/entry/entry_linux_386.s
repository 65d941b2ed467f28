#include "textflag.h"

// With the return address, the frame keeps the stack aligned for C.
TEXT weft_entry(SB), NOSPLIT, $12
	LEAL _rt0_386_linux_lib(SB), AX
	MOVL AX, 0(SP)
	LEAL runtime·sigtable(SB), AX
	MOVL AX, 4(SP)
	CALL weft_loaded(SB)
	RET
