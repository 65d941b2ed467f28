#define ID get_global_id(0)
#define LID get_local_id(0)

typedef struct { int tag; short parts[3]; float weight; } Record;
typedef struct { int length; int data[1]; } Open;
constant int primes[4] = {2, 3, 5, 7};

kernel void global_write(global int *out) {
	out[ID + 9] = 1; // want out-of-bounds: write of out[16] is out of bounds: out has 16 elements of 4 bytes in global memory
}

kernel void before_start(global int *in, global int *out) {
	out[ID] = in[(int)ID - 1]; // want out-of-bounds: read of in[-1]
}

kernel void far_beyond(global int *out) {
	out[ID + 100000000] = 1; // want out-of-bounds: This happened 8 times
}

kernel void last_element(global int *in, global int *out) { out[15 - ID] = in[ID + 8]; }

kernel void local_array(global int *out) {
	local int tile[4];
	tile[LID + 1] = 1; // want out-of-bounds: tile has 4 elements of 4 bytes in local memory
}

kernel void local_argument(local float *scratch) {
	scratch[LID + 13] = 1; // want out-of-bounds: scratch[16]
}

kernel void private_array(global int *out) {
	int digits[3] = {0};
	out[ID] = digits[LID]; // want out-of-bounds: digits is declared here
}

kernel void constant_array(global int *out) {
	out[ID] = primes[ID]; // want out-of-bounds: primes has 4 elements of 4 bytes in constant memory
}

kernel void field(global Record *records) {
	records[ID + 9].weight = 1; // want out-of-bounds: records[16].weight
}

kernel void member_array(global Record *records) {
	records[ID].parts[LID] = 1; // want out-of-bounds: index 3 is out of bounds: the array has 3 elements, and is part of records
}

kernel void row(global int *out) {
	int grid[3][2] = {0};
	out[ID] = grid[1][LID]; // want out-of-bounds: index 2
}

kernel void ends_of_arrays(global Record *records, global Open *open, global int *out) {
	int grid[3][2] = {0};
	for (global short *p = records[ID].parts; p != &records[ID].parts[3]; p++)
		*p = grid[0][LID + 2];
	out[ID] = open->data[ID];
}

void put(global int *to, int i) {
	to[i] = 1; // want out-of-bounds: in put, called at
}

kernel void through_a_call(global int *out) {
	put(out, ID);
	put(out, ID + 16);
}

kernel void in_a_built_in(global float *in, global float4 *out) {
	out[ID] = vload4(0, in + ID + 6); // want out-of-bounds: read of 16 bytes from in[13] on by vload4
}

kernel void in_an_atomic(global int *counts) {
	atomic_inc(counts + 16); // want out-of-bounds: atomic update of counts[16] by atomic_inc
}

kernel void three_components(global float *packed) { vstore3(vload3(ID % 4, packed + 4) * 0, 0, (float[3]){0}); }

kernel void null_pointer(global int *out) {
	global int *nothing = 0;
	out[ID] = nothing[ID]; // want invalid-pointer: read of 4 bytes through a null pointer
}

kernel void wild_pointer(global int *out) {
	*(global int *)0x123456789000 = 1; // want invalid-pointer: belongs to no argument or variable
}

kernel void pointer_through_an_integer(global int *out) { *(global int *)((ulong)out + 4 * ID) = 1; }

kernel void misaligned_scalar(global char *bytes, global int *out) {
	out[ID] = *(global int *)(bytes + 2); // want misaligned: offset 2 is not a multiple of 4
}

kernel void misaligned_vector(global float *in, global float4 *out) {
	out[ID] = *(global float4 *)(in + 1); // want misaligned: vloadn
}

kernel void misaligned_private(global int *out) {
	int words[2] = {0};
	out[ID] = *(short *)((char *)words + 1); // want misaligned: words
}

typedef struct __attribute__((packed)) { char c; int n; } Packed;

kernel void unaligned_by_declaration(global Packed *in, global float *numbers, global float4 *out) {
	out[ID] = vload4(0, numbers + 1) + (float)in[ID].n;
}

kernel void writes_read_only(global int *ro) {
	ro[ID] = 1; // want read-only: write of ro[0] is not allowed: the host made the buffer CL_MEM_READ_ONLY
}

kernel void writes_constant(global int *out) {
	*(global int *)(ulong)primes = 1; // want read-only: it is constant
}

kernel void reads_write_only(global int *wo) {
	wo[ID] += 1; // want write-only: read of wo[0]
}

kernel void respects_flags(global int *ro, global int4 *wo) { wo[ID].yz = ro[ID]; }

kernel void divides(global int *in, global int4 *out) {
	out[ID].x = 7 / in[ID]; // want division-by-zero: work-item 0
	out[ID] = (int4)7 % (int4)(1, 2, in[ID] - 3, 4); // want division-by-zero: remainder
}

kernel void guards_division(global int *in, global float *out) { out[ID] = (in[ID] ? 7 / in[ID] : 0) + 1.0f / in[ID]; }

constant sampler_t unchecked = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
constant sampler_t clamping = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;

kernel void writes_outside_image(write_only image2d_t image) {
	write_imagef(image, (int2)(ID, 1), 0); // want out-of-bounds: write_imagef at (4, 1) is out of bounds: image has 4 by 4 texels
}

kernel void reads_outside_image(read_only image2d_t image, global float4 *out) {
	out[ID] = read_imagef(image, (int2)(0, -1)); // want out-of-bounds: (0, -1)
	out[ID] = read_imagef(image, unchecked, (float2)(4.5f, 0)); // want out-of-bounds: (4.5, 0)
}

kernel void stays_in_image(read_only image2d_t from, write_only image2d_t to) {
	int2 at = (int2)(LID, get_group_id(0));
	write_imagef(to, at, read_imagef(from, clamping, (float2)(-3, 9)) + read_imagef(from, unchecked, at) + read_imagef(from, at));
}
