// Blocks, and the built-ins that take them.
typedef int (^counter)(void);
counter shared = ^{ return 1; };

extern counter /* error: cannot be extern */outside;
counter /* error: must be initialized */empty;
void takes(counter /* error: cannot be a parameter */b);
counter gives/* error: cannot return */(void);
counter /* error: a pointer to type */*pointer, array/* error: an array of type */[2];
struct holder { counter /* error: a member cannot */b; };
int /* error: applies only to the type of a function */^plain;
void (/* error: variable arguments */^many)(int, ...);
void (^again)(void) = ^{ /* error: its own initializer */again(); };

void uses(int n) {
	counter b = ^{ return n; }, copy = b;
	b /* error: read-only */= copy;
	(n /* error: cannot choose between blocks */? b : copy)();
	/* error: a pointer to type */&b;
	/* error: indirection needs a pointer */*b;
	/* error: takes 0 arguments */b(1);
	^{ return shared() + /* error: cannot capture the block variable 'b' */b(); };
	^{ n/* error: cannot assign to 'n' */++; };
	static counter kept = /* error: cannot capture */^{ return n; };
	counter other = /* error: initializing 'counter' (aka 'int (^)()') with 'float (^)()' */^{ return 1.0f; };
	^{ if (n) return 1; /* error: returns 'float' here, but 'int' before */return 1.0f; };
	for (;;) ^{ /* error: not in a loop */break; goto /* error: undeclared label */end; };
end:;
}

kernel void enqueues(queue_t q, local int *tile, clk_event_t /* error: cannot be the type */e, ndrange_t /* error: cannot be the type */r) {
	int array[2];
	/* error: takes a queue, flags and a range */enqueue_kernel(q, 0, r);
	enqueue_kernel(/* error: passing 'int' to a parameter of type 'queue_t' */1, 0, r, ^{});
	enqueue_kernel(q, 0, r, 0, 0, 0, /* error: expected a block */1);
	enqueue_kernel(q, 0, r, /* error: must return void */shared);
	enqueue_kernel(q, 0, r, /* error: must all point to the __local */^(int n) {}, 4);
	enqueue_kernel(q, 0, r, /* error: has 1 parameter, but the call gives 0 local sizes */^(local int *p) {});
	enqueue_kernel(q, 0, r, ^(local int *p) {}, /* error: must be an integer */1.0f);
	enqueue_kernel(q, 0, r, ^{ /* warning: __local memory */tile[0] = /* warning: __private memory */array[0]; });
	get_kernel_work_group_size(/* error: expected a block */q);
	q == CLK_NULL_QUEUE || e != CLK_NULL_EVENT || q /* error: invalid operands */== e || e /* error: invalid operands */< e;
	static clk_event_t /* error: cannot have type */last;
}
