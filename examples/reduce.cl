// Each work-group sums its part of the input, halving the number of partial sums at every step.
//
//   weft run examples/reduce.cl in=iota:128 sums=zeros:2 partial=64 --local 64

kernel void reduce(global const int *in, global int *sums, local int *partial) {
    uint me = get_local_id(0);
    partial[me] = in[get_global_id(0)];
    for (uint left = get_local_size(0) / 2; left > 0; left /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < left) partial[me] += partial[me + left];
    }
    if (me == 0) sums[get_group_id(0)] = partial[0];
}
