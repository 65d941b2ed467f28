// A work-item for each core, which takes every so many elements.
// global: 4
// local: 1
kernel void run(global const float *x, global float *y, uint n) {
    for (uint i = get_global_id(0); i < n; i += get_global_size(0)) y[i] = exp(x[i]) * cos(y[i]);
}
