// Each sub-group sums a row. Its addresses are consecutive only within one sub-group.
// global: 32768
// local: 64
// options: -cl-std=CL3.0
// arg: buffer float 4194304 0 1
// arg: buffer float 4096 0 0
// arg: int 1024
kernel void run(global const float *in, global float *out, int n) {
    int row = get_group_id(0) * get_num_sub_groups() + get_sub_group_id();
    float sum = 0;
    for (int k = 0; k < n; k += get_max_sub_group_size()) sum += in[row * n + k + get_sub_group_local_id()];
    sum = sub_group_reduce_add(sum);
    if (get_sub_group_local_id() == 0) out[row] = sum;
}
