// Kernel clocks. One clock serves every scope.

@for SCOPE in device work_group sub_group
ulong clock_read_$SCOPE(void) { return __ir_clock(); }

@for SCOPE in device work_group sub_group
uint2 clock_read_hilo_$SCOPE(void) { return as_uint2(__ir_clock()); }
