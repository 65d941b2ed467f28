// Rows of 4 are too short for lanes, and the barrier keeps groups apart.
// global: 512 512
// local: 4 16
// arg: buffer float 262144 0 1
// arg: buffer float 262144 0 0
kernel void run(global const float *in, global float *out) {
    local float tile[16][4];
    int x = get_local_id(0), y = get_local_id(1), at = get_global_id(1) * get_global_size(0) + get_global_id(0);
    float v = in[at];
    for (int k = 0; k < 64; k++) v = cos(v) * 0.5f + exp(-v);
    tile[y][x] = v;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[at] = tile[y][x] + tile[15 - y][x];
}
