// Rows of 4 are too short for lanes, and the barrier keeps groups apart.
// global: 1024 1024
// local: 4 16
// arg: buffer float 1048576 0 1
// arg: buffer float 1048576 0 0
kernel void run(global const float *in, global float *out) {
    local float tile[16][4];
    int x = get_local_id(0), y = get_local_id(1), at = get_global_id(1) * get_global_size(0) + get_global_id(0);
    tile[y][x] = exp(in[at]) * sin(in[at]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[at] = log(1 + tile[y][x] + tile[15 - y][x]);
}
