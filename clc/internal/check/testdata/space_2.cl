global int *g; local int *l; constant int *c; int *p;

void conversions(private int *own) {
	p = g, p = l, p = own, p = NULL, c = NULL;
	p /* error: changes the address space */= c;
	g /* error: changes the address space */= p;
	g = (global int *)p, own = (private int *)p;
	c = /* error: changes the address space */(constant int *)p;
	l = /* error: changes the address space */(local int *)g;
	p = p == g ? l : p;
	p = *p /* error: different address spaces */? g : l;
}

void narrowing(const generic float *f) {
	g = to_global(p);
	const local float *same = to_local(f);
	local float *changeable = /* warning: discards qualifiers */to_local(f);
	g /* error: changes the address space */= to_private(p);
	to_global(/* error: changes the address space */c);
	/* error: takes 1 argument */to_local();
}

void overloads(volatile global float *f, uint *u) {
	vload4(0, /* warning: discards qualifiers */f);
	frexp(1.0f, /* warning: incompatible pointer types */u);
	/* error: no matching function */async_work_group_copy(l, p, 1, 0);
}

kernel void k(int */* error: must point to the __global */unnamed, generic int */* error: must point to the __global */named) {
	generic int /* error: cannot be in the __generic address space */a;
	global int /* error: unless it is static */b;
	static global int counter;
	static int other = /* error: not a compile-time constant */counter;
	static int *own = /* error: not a compile-time constant */&unnamed[1];
	static local int /* error: __global or __constant */shared;
}

local int /* error: __global or __constant */tile;
private int /* error: __global or __constant */mine;
sampler_t /* error: must be const */changeable = 0;
const sampler_t fixed = 0;
int once = 1, /* error: redefinition */once = 2;
int plain; extern constant int /* error: conflicting types */plain;
extern const int /* error: conflicting types */plain;
int *copy = /* error: not a compile-time constant */p;
const int length = 2, lengths[] = {length}; int sized[lengths[0]];
int /* error: incomplete type */unsized[];
