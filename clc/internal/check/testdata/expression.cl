typedef struct { int count; const int fixed; } record;
struct hidden;
void nothing(void);

void names(int counter, record r, record *p) {
	/* error: undeclared identifier 'conuter'; did you mean 'counter'? */conuter++;
	counter = /* error: must be called */nothing;
	counter = /* error: must be called */sin;
	counter = /* error: 'record' is a type */record;
	r./* error: no member named 'cuont' in 'record'; did you mean 'count'? */cuont;
	r->/* error: did you mean to use '.'? */count;
	p./* error: did you mean to use '->'? */count;
	counter./* error: 'int' has no members */x;
	counter = (/* error: unknown type name 'itn'; did you mean 'int'? */itn)counter;
	counter = *(/* error: unknown type name 'recrod' */recrod *)p;
	(/* error: did you mean 'float2'? */flaot2)(1, 2);
	length(/* error: did you mean '(float2)(...)'? */float2(1, 2));
	// One fault gives one message.
	-(/* error: undeclared */missing + 1)[2].x * sin(/* error: undeclared */absent);
}

void operators(int i, float f, record r, int *p, struct hidden *h) {
	f /* error: invalid operands to binary '%' ('float' and 'int') */% 2;
	r /* error: invalid operands */+ 1;
	p /* error: invalid operands */+ p;
	i /* error: invalid operands */+= p;
	/* error: invalid operand of type 'float' to unary '~' */~f;
	/* error: indirection needs a pointer */*i;
	/* error: address of an rvalue */&(i + 1);
	i/* error: needs an array, a pointer or a vector */[0];
	p[/* error: must be an integer */f];
	h/* error: incomplete type 'struct hidden' */++;
	/* error: has no size */sizeof *h;
}

void targets(int i, float f, record r, int *p, constant int *c) {
	const int fixed = 1;
	int array[2];
	i + 1 /* error: not assignable */= 2;
	(int)i /* error: not assignable */= 2;
	fixed/* error: cannot assign to 'fixed' */++;
	*c /* error: read-only */= 1;
	r /* error: read-only */= r;
	array /* error: not assignable */= p;
	i /* error: incompatible types in assigning to 'int' from 'void' */= nothing();
	i /* error: incompatible operands */? r : 1;
	/* error: cannot cast 'record' to 'int' */(int)r;
	/* error: cannot cast 'float' to 'int *' */(int *)f;
}

void pointers(global int *g, local int *l, const global int *c, global float *f, global void *v) {
	g = v, v = f, c = g, g = 0, l = NULL, l = g ? l : NULL;
	g /* error: changes the address space */= l;
	/* error: changes the address space */(global int *)l;
	g /* error: different address spaces */== l;
	int *own = /* error: initializing 'int *' with '__global int *' changes the address space */g;
	g /* warning: discards qualifiers */= c;
	g /* warning: incompatible pointer types */= f;
	g /* warning: between a pointer and an integer */= 1;
	g /* warning: distinct pointer types */< f;
}

void vectors(float4 f, int4 i, float3 three, float2 two, char4 c) {
	f /* error: use convert_float4() */= i;
	f /* error: vectors of different types ('float4' and 'int4') */+ i;
	f /* error: vectors of different types */* two;
	f /* error: greater rank */* 2.0;
	c /* error: greater rank */+ 1;
	1 /* error: invalid operands */<< i;
	/* error: cannot cast 'int4' to 'float4' */(float4)i;
	(float4)/* error: has 4 components, but 3 are given */(two, 1);
	(float4)(i./* error: cannot be a part */xy, two);
	three./* error: component that 'float3' does not have */w;
	f./* error: illegal vector component name */xg;
	f./* error: 5 components */xxxxx;
	f.xx /* error: duplicate components */= two;
	/* error: address of a vector's component */&f.x;
	f /* error: vector of integers */? f : f;
	c /* error: number or size */? f : f;
	/* error: whose size differs */as_int2(f);
	if (i /* error: use any() or all() */> 0) {}
}

int one(int);
__attribute__((overloadable)) int both(int, float);
__attribute__((overloadable)) int both(float, int);
void calls(int i, float f, record r, global float *p) {
	/* error: undeclared function 'get_globl_id'; did you mean 'get_global_id'? */get_globl_id(0);
	/* error: undeclared function '__ir_sqrt' */__ir_sqrt(f);
	/* error: undeclared function '__weft_channel_order' */__weft_channel_order(1u);
	/* error: is not a function */i(1);
	/* error: 'one' takes 1 argument, but the call has 2 */one(1, 2);
	one(/* error: passing 'record' to a parameter of type 'int' */r);
	/* error: the call to 'both' with (int, int) is ambiguous */both(1, 1);
	/* error: ambiguous */max(i, f);
	/* error: no matching function for the call to 'sin' with (record) */sin(r);
	printf("%d %5.2f %v2hlf %s %lu %%\n", i, f, (float2)f, "text", sizeof i);
	printf("%d", /* warning: does not suit an argument of type 'float' */f);
	printf(/* warning: '%x' has no argument */"%d %x", i);
	printf(/* warning: invalid conversion '%y' */"%y", i);
	printf("", /* warning: does not use */i);
	printf(/* error: changes the address space */p);
}
