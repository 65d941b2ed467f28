// Each work-item owns 64 words of both buffers.
#define KERNEL(name) kernel void name(global uint *first, global uint *second)
#define a (first + get_global_id(0) * 64)
#define b (second + get_global_id(0) * 64)

typedef struct { uint key; float3 at; uchar tag[3]; global uint *home; } Record;
Record make(global uint *p) { Record r = {p[0], (float3)(p[1], p[2], 1), {1, 2, 3}, p}; return r; }
uint weigh(Record r) { return r.key + (uint)r.at.z + r.tag[1] + r.home[5]; }

// want: alloca=0 memcopy=0 call=0 load=2
KERNEL(structs) { Record r = make(a), s; s = r; s.tag[1] += 4; b[0] = weigh(s); }

// want: alloca=0
KERNEL(unions) {
    union { uint words[4]; uchar bytes[16]; ulong2 wide; ushort4 halves[2]; } u;
    u.wide = vload2(0, (global ulong *)a);
    u.bytes[5] = 7;
    u.halves[1].yz = as_ushort2(u.words[1]);
    for (int i = 0; i < 4; i++) b[i] = u.words[i];
}

// want: alloca=0 loop=0
KERNEL(sliding_vectors) {
    uint row[8];
    for (int i = 0; i < 8; i++) row[i] = a[i];
    vstore4(vload4(0, row + 1) + vload4(0, row + 3), 0, b);
}

void bump(uint **where) { **where += 1; }

// want: alloca=0
KERNEL(address_in_a_variable) { uint x = a[0], *p = &x; bump(&p); b[0] = x; }

// want: alloca=0 memcopy=0 store=1
KERNEL(private_table) { const uint primes[8] = {2, 3, 5, 7, 11, 13, 17, 19}; b[0] = primes[a[0] & 7]; }

// want: alloca=1
KERNEL(indexed_array) { uint counts[4] = {0}; counts[a[0] & 3]++; b[0] = counts[a[1] & 3]; }

// want: alloca=0 loop=0
KERNEL(message_schedule) {
    uint w[64], sum = 0;
    for (int i = 0; i < 16; i++) w[i] = a[i];
    for (int i = 16; i < 64; i++) w[i] = w[i - 16] + rotate(w[i - 15], 7u) + (w[i - 7] ^ w[i - 2] >> 3);
    for (int i = 0; i < 64; i++) sum = sum * 33 + w[i];
    b[0] = sum;
}

// want: alloca=0 loop=0
KERNEL(triangular_nest) {
    uint m[4][4];
    for (int i = 0; i < 4; i++) for (int j = 0; j <= i; j++) m[i][j] = m[j][i] = a[i] * a[j];
    for (uint *p = m[2]; p < m[3]; p++) b[0] += *p;
}

// want: loop=0 load=4
KERNEL(neighbours) {
    int centre = (a[0] & 7) + 2;
    uint sum = 0;
    for (int x = centre - 1; x <= centre + 1; x++) sum += a[x];
    b[0] = sum;
}

// want: loop=0
KERNEL(search) { int i; for (i = 0; i < 4; i++) if (a[i] == 0) break; b[0] = i; }

// want: loop=2
KERNEL(unroll_requests) {
    #pragma unroll 1
    for (int i = 0; i < 2; i++) b[i] = i;
    for (int i = 0; i < 60; i++) b[i] += 1;
    #pragma unroll
    for (int i = 0; i < 60; i++) a[i] += 1;
}

// want: loop=1 barrier=3
KERNEL(barrier_loops) {
    for (int i = 0; i < 2; i++) barrier(CLK_LOCAL_MEM_FENCE);
    #pragma unroll
    for (int i = 0; i < 2; i++) barrier(CLK_LOCAL_MEM_FENCE);
}

__attribute__((noinline)) uint position(void) { return get_local_id(0); }
__attribute__((noinline)) uint square(uint x) { return x * x; }
__attribute__((noinline)) void clear(uint *p) { *p = 0; }
#define STIR *p = (*p ^ *p >> 7) * 5 + (*p & 3) * (*p >> 9) - (*p << 4);
__attribute__((noinline)) void stir(uint *p) { STIR STIR STIR STIR STIR }

// want: call=2 localid=1 alloca=1
KERNEL(calls) { uint x = 1; square(3); stir(&x); b[0] = square(position()) + x; }

// want: call=0 alloca=0
KERNEL(small_call_that_pins_a_variable) { uint x = 1; clear(&x); b[0] = x; }

// want: loop.load=1 loop.store=0
KERNEL(sum_in_memory) { for (uint i = 0, n = a[0] & 15; i < n; i++) b[0] += a[i]; }

// want: loop.load=2 loop.store=1
KERNEL(sum_that_may_alias) { for (uint i = 0, n = a[0] & 15; i < n; i++) b[3] += b[i]; }

// want: loop.store=1
KERNEL(conditional_store) { for (uint i = 0, n = a[0] & 15; i < n; i++) if (a[i] == 1) b[0] = i; }

// want: loop.load=0 loop.mul=0 loop.add=2
KERNEL(invariants) { for (uint i = 0, n = a[0] & 15; i < n; i++) b[i] = a[1] * a[2] + i + a[3]; }

// want: loop.load=1
KERNEL(guarded_load) {
    global uint *maybe = a[0] & 1 ? a : 0;
    for (uint i = 0, n = a[1] & 15; i < n; i++) if (maybe) b[i] = *maybe;
}

// want: load=3
KERNEL(loads_around_a_barrier) { uint x = a[0] + a[0]; barrier(CLK_GLOBAL_MEM_FENCE); b[0] = x + a[0] + a[1]; }

// want: load=2 store=2
KERNEL(volatile_accesses) { volatile global uint *p = a; p[1] = p[0]; p[1] = p[0]; }

// want: store=2
KERNEL(overwritten) { b[0] = 1; b[1] = a[0]; b[0] = 2; }

// want: branch=0 store=1
KERNEL(store_on_every_path) {
    uint x = a[0];
    if (x < 10) b[x & 1] = 1; else if (x < 1000) b[x & 1] = x; else b[x & 1] = 2;
}

// want: branch=1
KERNEL(chain_of_conditions) { uint x = a[0], y = a[1]; if (x > 3 && (y < 9 || x == y) && x != 77) b[0] = 1; }

// want: branch=2
KERNEL(chain_with_a_load) { bool both = a[0] < 64 && a[a[0]] == 0; if (both) b[0] = 1; }

// want: branch=1 select=0
KERNEL(cold_branch) { uint x = a[0]; if (__builtin_expect(x == 0, 0)) x = 9; b[0] = x; }

// want: branch=1
KERNEL(repeated_condition) { uint x = a[0]; if (x < 9) { b[0] = 1; if (x < 9) b[1] = 2; } }
