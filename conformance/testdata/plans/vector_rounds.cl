// The rounds of a hash on whole registers wait for each other, and split into components would be too long to stay decoded.
// global: 4096
// local: 1
// arg: buffer int 1048576 0 1000000
// arg: int 8
kernel void run(global uint16 *blocks, int passes) {
    global uint16 *block = blocks + 16 * get_global_id(0);
    uint16 w[16], a = 1, b = 2, c = 3;
    for (int i = 0; i < 16; i++) w[i] = block[i];
    for (int pass = 0; pass < passes; pass++) {
#pragma unroll
        for (int round = 0; round < 96; round++) {
            uint16 next = w[round % 16] = rotate(a + (b ^ c) + w[round % 16], (uint16)7) + b;
            c = b, b = a, a = next;
        }
    }
    block[0] = a;
}
