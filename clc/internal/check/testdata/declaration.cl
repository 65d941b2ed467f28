struct hidden;

int /* error: must be in the __constant address space */plain = 1;
global int /* error: must be in the __constant address space */shared;
const int /* warning: taken to be __constant */implied = 1;
constant int /* error: must be initialized */empty;
constant int once = 1;
constant int /* error: redefinition of 'once' */once = 2;
extern constant float /* error: conflicting types for 'once' */once;
constant int called = /* error: not a compile-time constant */get_work_dim();
constant int divided = 1 /* warning: division by zero *//* error: not a compile-time constant *// 0;
const sampler_t sampler = CLK_FILTER_NEAREST;

typedef int word;
typedef int word;
typedef float /* error: typedef redefinition with different types ('float' and 'int') */word;
typedef void (/* error: pointers to functions */*callback)(void);

int twice(int);
float /* error: conflicting types for 'twice' */twice(int);
int defined(void) { return 0; }
int /* error: redefinition of 'defined' */defined(void) { return 1; }
int /* error: variable arguments */sum(int n, ...);
int printf(constant char *format, ...);
global int spaced/* error: return value cannot be qualified */(void);
void parameter(global int /* error: parameter cannot be qualified */x, void /* error: type 'void' */y);
void duplicate(int x, int /* error: redefinition of 'x' */x) { int /* error: redefinition of 'x' */x; }

struct members {
	int a, /* error: duplicate member 'a' */a;
	/* error: duplicate member 'a' */union { int a; };
	struct hidden /* error: incomplete type 'struct hidden' */h;
	struct members /* error: incomplete type */self;
	global int /* error: address space */g;
	image2d_t /* error: cannot have type */image;
	int flexible[], /* error: follows the flexible array member */after;
};
union /* error: tag of another kind */members *wrong(void);
struct /* error: redefinition of 'members' */members { int b; };
enum { FIRST, /* error: redefinition of 'FIRST' */FIRST, REAL = /* error: expected an integer constant, not 'double' */1.5 };

void variables(int n) {
	int vla[/* error: variable length arrays */n], negative[/* error: is negative */-1], huge[/* error: too large */0x1000000000000000];
	char /* error: and the limit is */large[1 << 29];
	int /* error: incomplete type 'int[]' */unsized[];
	struct hidden /* error: incomplete type */h;
	void /* error: incomplete type 'void' */nothing;
	local int /* error: only a kernel */l;
	global int /* error: __global address space */g;
	static int /* error: static or extern variable */s;
	image2d_t /* error: only be that of a parameter */image;
	/* error: restrict requires a pointer */restrict int r;
	/* error: applies only to an image */read_only int access;
	/* error: generic address space */__generic int *p;
	/* error: static assertion failed: too small */_Static_assert(sizeof n == 8, "too small");
}

void attributes(void) {
	int a __attribute__((/* warning: unknown attribute 'shiny' */shiny(1, int, +), unused));
	int b __attribute__((aligned(/* error: not a power of 2 */3)));
	}
