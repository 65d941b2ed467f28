// What a generic pointer points into. Codes are those of ir.Space. The checker gives results the type of the argument.

@for SPACE:CODE in private:0 global:1 local:3
const volatile $SPACE void* to_$SPACE(const volatile generic void* p) { return __ir_inspace(p, $CODE) ? ($SPACE void*)p : NULL; }

@plain
uint get_fence(const volatile generic void* p) { return to_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE; }
