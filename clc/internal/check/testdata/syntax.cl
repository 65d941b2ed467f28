// Each error is followed by another, to show that parsing went on.

int statements(int x) {
	x = 1/* error: expected ';' after an expression */
	x = /* error: expected an expression */;
	x = (1 + 2 /* error: expected ')' */;
	int y = /* error: expected an expression */) 3;
	y = /* error: undeclared identifier 'z' */z;
	if (x + /* error: expected an expression */) { /* error: undeclared */a = 1; } else y = 2;
	for (int i = 0/* error: expected ';' after a declaration */ i < 3; i++) {}
	for (int i = 0; i < /* error: expected an expression */; i++) y = /* error: undeclared */b;
	/* error: 'else' follows no 'if' */else y = 3;
	do y++; /* error: expected 'while' */return 0;
	float f = /* error: 'local' is a keyword */local;
	void inner(void) /* error: cannot be defined inside another */{ return; }
	return x/* error: expected ';' after a return statement */
}

/* error: extraneous closing brace */}

struct unfinished { int a; }/* error: expected ';' after a struct */
int after(void);

struct bits { int a /* error: bit-fields are not supported */: 3; int b /* warning: expected ';' after the last member */};
struct broken { int /* error: expected a name */3; int fine; };
int use(struct broken b) { return b.fine; }
/* error: did you mean 'struct bits'? */bits *untagged(void);

/* error: unknown type name 'flaot'; did you mean 'float'? */flaot typo(/* error: unknown type name 'uint44'; did you mean 'uint4'? */uint44 x);
/* error: unknown type name '__kernal' */__kernal void misspelled(void) {}
short /* error: cannot combine 'long' */long both(void);
static /* error: storage class */extern int twice(void);
void spaces(global /* error: multiple address spaces */local int *p);
static /* warning: defaults to 'int' */untyped(void);

void literals(void) {
	/* error: invalid suffix 'f' */1f;
	/* error: invalid floating-point constant */1.0e;
	/* error: invalid floating-point constant */0x1.8;
	/* error: too large for any integer type */99999999999999999999;
	/* warning: too large for type 'float' */1e99f;
	/* error: out of range */"\777";
}
