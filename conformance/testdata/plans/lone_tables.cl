// Groups of one keep their tables in local memory, as kernels that were written for a GPU do.
// global: 256
// local: 1
// arg: buffer int 256 0 1000000
kernel void run(global uint *words) {
    local uint table[256];
    uint x = words[get_global_id(0)];
    for (int i = 0; i < 256; i++) table[i] = x * i;
    for (int i = 0; i < 4096; i++) table[i & 255] = x += table[x >> 24] ^ table[x & 255];
    words[get_global_id(0)] = x;
}
