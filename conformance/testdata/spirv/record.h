// Each kernel records results in slots of 32 words. The last word of a slot is the line that filled it.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define SLOTS 256
#define KERNEL kernel void run(global uint* out, global const uint* in, read_only image2d_t image, write_only image2d_t canvas)
#define RECORD(T, ...) RECORD_AT(out + (get_global_id(0) * SLOTS + __COUNTER__) * 32, T, __VA_ARGS__)
#define RECORD_AT(place, T, ...) { global uint* slot = place; *(global T*)slot = (__VA_ARGS__); slot[31] = __LINE__; }
#define RANDOM(n) in[get_global_id(0) * 16 + n]
#define RANDOM4(n) vload4(get_global_id(0) * 4 + n, in)
