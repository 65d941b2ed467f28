#include "textflag.h"

TEXT weft_entry(SB), NOSPLIT|NOFRAME, $0
	LEAQ _rt0_amd64_linux_lib(SB), DI
	LEAQ runtime·sigtable(SB), SI
	JMP  weft_loaded(SB)
