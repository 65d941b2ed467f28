typedef struct { int a; } box; typedef int wide __attribute__((ext_vector_type(32)));

void overflow(int i, float f, const int *fixed, long *l, bool *b, box s, int2 v) {
	__builtin_add_overflow(i, /* error: needs integers, not 'float' */f, &i);
	__builtin_add_overflow(i, i, /* error: needs a pointer to an integer */i);
	__builtin_sub_overflow(i, i, /* error: that may change */fixed);
	__builtin_mul_overflow(i, i, /* error: a pointer to an integer */b);
	__builtin_sadd_overflow(i, i, /* error: needs a pointer to 'int' */l);
	__builtin_uadd_overflow(/* error: incompatible types */v, i, &i);
	__builtin_addc(/* error: needs numbers or pointers */s, 1, 1, &i);
	/* error: takes 3 arguments */__builtin_add_overflow(i, i);
}

void numbers(int i, float f, int4 v, float4 w, int *p, box s) {
	__builtin_clzg(/* error: needs an unsigned integer */i);
	/* error: takes 2 arguments */__builtin_clzg(1u, 2, 3);
	__builtin_isnan(/* error: needs a floating-point scalar */w);
	__builtin_isfpclass(f, /* error: must be an integer constant */i);
	__builtin_nanf(/* error: must be an integer */"x");
	__builtin_align_up(p, /* error: not a power of 2 */3);
	__builtin_elementwise_max(v, /* error: needs another 'int4' */w);
	__builtin_elementwise_sqrt(/* error: needs floating-point numbers */v);
	__builtin_reduce_add(/* error: needs a vector of integers */w);
	__builtin_reduce_max(/* error: needs a vector */i);
	__builtin_shufflevector(v, /* error: an index for each component */w);
	/* error: cannot reinterpret */__builtin_bit_cast(long, s);
	/* error: indirection needs a pointer */__builtin_nontemporal_store(1, i);
	/* error: needs a vector */__builtin_vectorelements(int);
}

void inference(int i, image2d_t image, /* error: only for a variable */__auto_type parameter) {
	__auto_type /* error: initialized with an expression */a;
	__auto_type /* error: initialized with an expression */b = {1};
	__auto_type */* error: cannot give 'c' the type 'int' */c = i;
	__auto_type /* error: can only be that of a parameter */d = image;
	__auto_type /* error: incomplete type */e = (void)0;
	__auto_type f = /* error: undeclared identifier */f;
}

/* error: at program scope */__asm__(".text");
void assembly(int i, const int fixed) {
	__asm__("" : /* error: needs '=' or '+' */"r"(i));
	__asm__("" : /* error: not assignable */"=r"(i + 1));
	__asm__("" : /* error: cannot assign to 'fixed' */"+r"(fixed));
	__asm__("nop" : : "r"(/* error: undeclared identifier */missing));
	__asm__ goto("" : : : : /* error: undeclared label */nowhere);
	__asm__(/* error: expected a string */i);
	{ __label__ inner; inner:; }
	goto /* error: undeclared label */inner;
}

int defined(int x) { return x; }
float /* error: whose type differs */other(float) __asm__("defined");
int /* error: defined more than once */twin(int x) __attribute__((alias("defined"))) { return x; }

typedef int huge __attribute__((/* error: at most 256 components */ext_vector_type(257)));
typedef int ragged __attribute__((/* error: must be a multiple */vector_size(10)));
typedef int octa __attribute__((/* error: mode is not supported */mode(TI)));
enum narrow : char { /* error: does not fit */BIG = 200 };
enum real : /* error: needs an integer type */float { ONE };
void choose(int i, read_only image2d_t a, write_only image2d_t b, image3d_t c, wide v) {
	i /* error: incompatible operands */? a : b;
	i /* error: incompatible operands */? a : c;
	v /* error: vectors of different types */+ (int16)0;
}
