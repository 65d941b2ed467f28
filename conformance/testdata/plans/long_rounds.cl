// So many rounds are unrolled that a second body would take too long to build.
// global: 65536
// local: 64
// arg: buffer int 65536 0 1000000
kernel void run(global uint *words) {
    uint a = words[get_global_id(0)], b = 1;
#pragma unroll
    for (int round = 0; round < 700; round++) a += rotate(b, 5u) ^ round, b ^= a;
    words[get_global_id(0)] = a + b;
}
