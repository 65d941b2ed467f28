#include "textflag.h"

TEXT weft_entry(SB), NOSPLIT|NOFRAME, $0
	MOVD $_rt0_arm64_linux_lib(SB), R0
	MOVD $runtime·sigtable(SB), R1
	JMP  weft_loaded(SB)
