// What only kernels may do, and what they may not.

kernel int /* error: must return void */result(void) { return 0; }
static kernel void /* error: cannot be static */hidden(void) {}
kernel void pointers(int */* error: must point to the __global */p, global int *global */* error: pointer to a pointer */q) {}
kernel void values(bool /* error: 'bool' cannot */b, size_t /* error: 'size_t' (aka 'ulong') cannot */n, event_t /* error: cannot */e) {}
kernel void images(/* error: -cl-std=CL2.0 */read_write image2d_t both, write_only image2d_t out) {
	/* error: no matching function for the call to 'read_imagef' */read_imagef(out, (int2)0);
	out /* error: not assignable */= out;
}
kernel void locals(void) {
	local int fine, /* error: cannot have an initializer */set = 1;
	{ local int /* error: outermost scope */nested; }
}
__attribute__((reqd_work_group_size(1, 1, 1))) void /* error: applies only to a kernel */helper(void) {}
kernel __attribute__((reqd_work_group_size(/* error: must be from 1 */0, 1, 1))) void zero(void) {}
kernel __attribute__((/* error: takes 3 arguments */reqd_work_group_size(1))) void few(void) {}
kernel __attribute__((/* error: needs a scalar or vector type */vec_type_hint(void))) void hinted(void) {}
kernel __attribute__((intel_reqd_sub_group_size(4 + 4))) void honoured(void) {}
kernel __attribute__((intel_reqd_sub_group_size(/* error: must be from 1 */0))) void empty(void) {}

kernel void piped(/* error: pipes need -cl-std=CL2.0 */pipe int p) {
	int pipe = 1, queue_t = 2, CL_COMPLETE = pipe ^ queue_t;
	/* error: blocks need -cl-std=CL2.0 */^{};
}
