typedef struct { int x, y; } point;

int jumps(int n, float f, point p) {
	/* error: not in a loop or switch */break;
	switch (n) { /* error: not in a loop */continue; }
	/* error: not in a switch */case 1:;
	switch (/* error: needs an integer */f) {}
	switch (n) {
	case 1 ... 5:
	case /* error: duplicate case value 3 */3:
	case /* error: must be an integer constant */n:
	default:
	/* error: multiple default labels */default:
		n = ({ /* error: not in a switch */case 9: 1; });
	}
	goto /* error: undeclared label 'nowhere' */nowhere;
	goto /* error: cannot enter a statement expression */inside;
	n = ({ inside: 1; });
twice:
/* error: redefinition of 'twice' */twice:
	while (/* error: must be a scalar */p) {}
	__attribute__((opencl_unroll_hint(/* error: must be an integer constant */n))) for (;;) {}
	/* error: must return a value */return;
}

void none(void) { /* error: cannot return a value */return 1; }

void initializers(int n) {
	int excess[2] = {1, 2, /* warning: excess elements */3};
	char text[2] = /* warning: too long */"abc", exact[3] = "abc";
	int unbraced[2] = /* error: must be a list in braces */1;
	int outside[2] = {[/* error: outside the array */2] = 1};
	int unknown[2] = {[/* error: must be an integer constant */n] = 1};
	int effects[2] = {[0 ... 1] = n/* error: must be a constant or a variable */++};
	point p = {./* error: no member named 'z' */z = 1}, q = {[/* error: needs an array */0] = 1};
	point r = /* error: incompatible types in initializing 'point' with 'int' */1;
	int scalar = {./* error: a designator needs */x = 1};
	float4 few = /* error: 4 components, but 2 */{1, 2}, zero = {0};
	point fine = {1, 2};
	int mixed[2] = {/* error: incompatible types */fine};
}
