// Groups of one, each with a part of two vectors whose strides are arguments.
// global: 4096
// local: 1
kernel void run(global const float *x, global float *y, float a, uint incx, uint incy, uint share) {
    for (uint i = get_global_id(0) * share, end = i + share; i < end; i++) y[i * incy] += a * x[i * incx];
}
