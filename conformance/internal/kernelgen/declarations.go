package kernelgen

// declaration is something that forms refer to by name.
type declaration struct {
	name  string
	text  string
	needs features
	// digest is a uint that depends on all of a variable's value.
	digest string
}

// parameters are the kernel's, which it hands on to each helper whose scope has what they need.
var parameters = []declaration{
	{name: "in", text: "global const uint *in", needs: hasInput},
	{name: "out", text: "global uint *out", needs: hasOutput},
	{name: "twin", text: "global uint *twin", needs: hasOutput},
	{name: "stretch", text: "global uint *stretch", needs: hasOutput},
	{name: "totals", text: "global uint *totals", needs: hasOutput},
	{name: "debits", text: "global uint *debits", needs: hasLedger},
	{name: "credits", text: "global uint *credits", needs: hasLedger},
	{name: "racy", text: "volatile global uint *racy", needs: hasLedger},
	{name: "far", text: "global uchar *far", needs: hasFar},
	{name: "at", text: "uint at", needs: hasFar},
	{name: "n", text: "uint n"},
	{name: "big", text: "int big", needs: wrapping},
	{name: "back", text: "int back", needs: wrapping},
}

// definitions come before the functions. Each may use those above it.
var definitions = []declaration{
	{name: "SYNC", text: "#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"},
	{name: "SUM4", text: "#define SUM4(p) ((p)[0] + 3 * (p)[1] + 5 * (p)[2] + 7 * (p)[3])"},
	{name: "SUM8", text: "#define SUM8(p) (SUM4(p) + 9 * SUM4((p) + 4))"},
	{name: "POWER", text: "#define POWER (1 << 31 - clz(ITEMS))"},
	{name: "SWAP", text: "#define SWAP(p, seen, f) atomic_cmpxchg((volatile local uint *)(p), seen, as_uint(f))"},
	{name: "ADD", text: "#define ADD(p, v) { uint seen; do seen = as_uint(*(p)); while (SWAP(p, seen, as_float(seen) + (v)) != seen); }"},
	{name: "Triple", text: "typedef struct { uint x, y, z; } Triple;"},
	{name: "Mixed", text: "typedef struct { uint a; float b; ushort c[4]; } Mixed;"},
	{name: "Row", text: "typedef struct { uchar tag; uint cells[8]; } Row;"},
	{name: "Word", text: "typedef union { uint u; float f; uchar b[4]; short h[2]; } Word;"},
	{name: "Pun", text: "typedef union { uint w[8]; uchar b[32]; short h[16]; ulong l[4]; float f[8]; uint4 v[2]; Triple t; } Pun;"},
	{name: "table", text: "constant uint table[12] = {3, 141, 59, 26535, 8979, 323846264, 33, 0xFFFFFFFFu, 2, 71828, 0x80000000u};"},
	// The engines may differ in the payload of a NaN, so none is turned into bits.
	{name: "tame", text: "float tame(float f) { return isnan(f) ? 1.5f : f; }"},
	{name: "bits", text: "uint bits(float f) { return isnan(f) ? 1 : as_uint(f); }"},
	{name: "fold", text: "uint fold(ulong l) { return (uint)l ^ 9 * (uint)(l >> 32); }"},
	{name: "element", text: "__attribute__((noinline)) uint element(global const uint *p, uint i) { return p[i]; }"},
	{name: "peek", text: "__attribute__((noinline)) uint peek(volatile global uint *p) { return *p; }"},
	{name: "try_lock", text: "__attribute__((noinline)) bool try_lock(volatile global uint *p) { return !atomic_xchg(p, 1); }"},
}

// localVariables are the kernel's. A barrier follows them.
var localVariables = []declaration{
	// A work-item may change its own element of tile at any time, and tally atomically. Others read between barriers.
	{name: "tile", text: "local uint tile[ROOM]; tile[lid] = gid;", needs: inKernel | localMemory},
	{name: "tally", text: "local uint tally[4]; for (int i = lid; i < 4; i += ITEMS) tally[i] = 0;", needs: inKernel | localMemory},
	// Each work-item owns 12 words of shelf, and common never changes.
	{name: "shelf", text: "local uint shelf[12 * ROOM]; for (int i = 0; i < 12; i++) shelf[12 * lid + i] = gid + i;", needs: inKernel | localMemory,
		digest: "SUM8(shelf + 12 * lid) ^ SUM4(shelf + 12 * lid + 8)"},
	{name: "common", text: "local uint common[16]; for (int i = lid; i < 16; i += ITEMS) common[i] = in[i];", needs: inKernel | localMemory},
	// These change only between two barriers of one statement.
	{name: "ring", text: "local uint ring[4 * ROOM]; for (int i = lid; i < 4 * ITEMS; i += ITEMS) ring[i] = a + i;", needs: inKernel | localMemory},
	{name: "longs", text: "local ulong longs[4 * ROOM]; for (int i = lid; i < 4 * ITEMS; i += ITEMS) longs[i] = upsample(a, b + i);", needs: inKernel | localMemory},
	{name: "couples", text: "local uint2 couples[2 * ROOM]; couples[lid] = a; couples[lid + ITEMS] = (uint2)(b, lid);", needs: inKernel | localMemory},
	{name: "bodies", text: "local Triple bodies[ROOM + 1]; bodies[lid] = (Triple){a, b, 1}; if (lid == 0) bodies[ITEMS].y = 0;", needs: inKernel | localMemory},
	{name: "sums", text: "local float sums[8]; for (int i = lid; i < 8; i += ITEMS) sums[i] = 0;", needs: inKernel | localMemory},
	{name: "noise", text: "volatile local uint noise[2]; if (lid == 0) noise[0] = noise[1] = 0;", needs: inKernel | localMemory},
	{name: "latch", text: "volatile local uint latch[1]; if (lid == 0) latch[0] = 0;", needs: inKernel | localMemory},
}

// variables start every function that names them. Each may use those above it.
var variables = []declaration{
	{name: "u0", text: "uint u0 = a;"},
	{name: "u1", text: "uint u1 = b;"},
	{name: "u2", text: "uint u2 = 7;", digest: "u2"},
	{name: "u3", text: "uint u3 = gid;", digest: "u3"},
	{name: "g0", text: "uint g0 = n;", digest: "g0"},
	{name: "i0", text: "int i0 = gid;", digest: "i0"},
	{name: "i1", text: "int i1 = 0;", digest: "i1"},
	{name: "k0", text: "int k0 = 0;"},
	{name: "k1", text: "int k1 = 0;"},
	{name: "k2", text: "int k2 = 0;"},
	{name: "j0", text: "int j0 = 0;", digest: "j0"},
	{name: "j1", text: "int j1 = 0;"},
	{name: "j2", text: "int j2 = 0;"},
	{name: "s0", text: "int s0 = gid;", digest: "s0"},
	{name: "s1", text: "int s1 = a & 255;", digest: "s1"},
	{name: "t0", text: "long t0 = gid;", digest: "fold(t0)"},
	{name: "huge", text: "long huge = LONG_MAX - INT_MAX + big;", needs: wrapping},
	{name: "l0", text: "ulong l0 = a;", digest: "fold(l0)"},
	{name: "c0", text: "uchar c0 = b;", digest: "c0"},
	{name: "c1", text: "char c1 = gid;", digest: "c1"},
	{name: "h0", text: "short h0 = a;", digest: "h0"},
	{name: "h1", text: "ushort h1 = b;", digest: "h1"},
	{name: "e0", text: "half e0 = lid;", digest: "bits(e0)"},
	{name: "f0", text: "float f0 = lid;", digest: "bits(f0)"},
	{name: "f1", text: "float f1 = 0.5f;", digest: "bits(f1)"},
	{name: "d0", text: "double d0 = gid;", digest: "isnan(d0) ? 1 : fold(as_ulong(d0))"},
	{name: "v0", text: "uint4 v0 = (uint4)(a, b, gid, 1);", digest: "SUM4(v0)"},
	{name: "w0", text: "float8 w0 = 1.0f;", digest: "bits(w0.s0 + w0.s3 * w0.s6)"},
	{name: "words", text: "uint words[8] = {1, a, 3, b};", digest: "SUM8(words)"},
	{name: "spare", text: "uint spare[12] = {b, 2, gid};", digest: "SUM8(spare) ^ SUM4(spare + 8)"},
	{name: "rows", text: "Row rows[2] = {{1, {a}}, {2, {5, b}}};", digest: "SUM8(rows[0].cells) ^ SUM8(rows[1].cells) * rows[1].tag"},
	{name: "mixed", text: "Mixed mixed = {a, 2.0f, {1, 2}};", digest: "mixed.a ^ bits(mixed.b) ^ SUM4(mixed.c)"},
	{name: "triples", text: "Triple triples[2] = {{a, b, 5}};", digest: "triples[0].x ^ 3 * triples[0].z ^ 5 * triples[1].y ^ 7 * triples[1].z"},
	{name: "word", text: "Word word = {a};", digest: "word.u"},
	{name: "pun", text: "Pun pun = {{a, 2, b, 0x3F800000}};", digest: "SUM8(pun.w)"},
	{name: "cursor", text: "global const uint *cursor = in + gid;", needs: hasInput},
	{name: "held", text: "private uint *held = words;"},
	{name: "pair", text: "private uint *pair[2] = {words, spare + 3};"},
	{name: "roving", text: "uint *roving = words;", needs: genericPointers},
	// These are the parts of out and stretch that belong to the work-item alone; see memory.go.
	{name: "own", text: "global uint *own = out + 16 * TOTAL + 40 * gid;", needs: hasOutput},
	{name: "shifted", text: "global uint *shifted = stretch + 40 * gid;", needs: hasOutput},
}
