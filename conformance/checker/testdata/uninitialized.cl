#define ID get_global_id(0)
#define LID get_local_id(0)

typedef struct { char tag; int count; float3 position; union { char small; long large; } extra; } Padded;

kernel void accumulator(global float *in, global float *out) {
	float sum;
	for (int i = 0; i < 4; i++)
		sum += in[i];
	out[ID] = sum; // want uninitialized: it comes from sum, which is declared here and not set before it is read at line 7
}

kernel void decides(global int *in, global int *out) {
	int limit;
	if (in[ID] > 0)
		limit = 3;
	if (limit > 2) // want uninitialized: a branch depends
		out[ID] = 1;
}

kernel void indexes(global int *out) {
	int i;
	out[i] = 1; // want uninitialized: an address depends
}

kernel void new_in_each_iteration(global int *out) {
	for (int i = 0; i < 2; i++) {
		int x;
		if (i == 0)
			x = 1;
		out[ID] = x; // want uninitialized: from x
	}
}

int second(int i) {
	int parts[2];
	parts[i] = 1;
	return parts[1];
}

kernel void new_in_each_call(global int *out) {
	out[ID] = second(1);
	out[ID] = second(0); // want uninitialized: from parts[1]
}

int positive(int x) {
	if (x > 0)
		return 1;
}

kernel void no_result(global int *in, global int *out) {
	out[ID] = positive(in[ID]); // want uninitialized: ends without returning a value
}

kernel void local_gap(global int *out) {
	local int tile[4];
	if (LID != 2 || get_group_id(0) == 0)
		tile[LID] = 1;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[ID] = tile[LID] * 2; // want uninitialized: tile[2] in local memory, which no work-item of the group had written
}

kernel void through_local_memory(global int *out, local int *tile) {
	int forgotten;
	tile[LID] = forgotten;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[ID] = tile[3 - LID]; // want uninitialized: from forgotten
}

kernel void new_buffer(global int *fresh, global int *out) {
	out[ID] = fresh[ID]; // want uninitialized: read of fresh[0], which neither the host nor a kernel had written
}

kernel void uncleared_counter(global int *fresh) {
	atomic_inc(fresh); // want uninitialized: written to fresh[0] by atomic_inc
}

kernel void writes_before_reading(global int *fresh, global int *out) {
	fresh[ID] = 1;
	atomic_xchg(fresh + 8, 1);
	out[ID] = fresh[ID] + atomic_inc(fresh + 8);
}

kernel void through_built_ins(global float *out) {
	float x;
	out[ID] = sin(x); // want uninitialized: from x
	out[ID] = convert_int_sat(pow(2.0f, x)); // want uninitialized: from x
}

kernel void printed(global int *out) {
	int x;
	printf("%d", x); // want uninitialized: is printed
}

kernel void unused_component(global float4 *out, global float *lengths) {
	float4 v;
	v.xyz = (float3)(1, 2, ID);
	lengths[ID] = length(tan(v * v).xyz) + clamp(v, 0.0f, 1.0f).x;
	out[ID] = v; // want uninitialized: written to out[0].w
}

Padded make(int count) {
	Padded p;
	p.tag = 1, p.count = count, p.position = 2, p.extra.small = 3;
	return p;
}

kernel void padding(global Padded *out, local Padded *shared, global char *raw, global float3 *points) { // range 4 4
	shared[LID] = make(ID);
	barrier(CLK_LOCAL_MEM_FENCE);
	out[ID] = shared[3 - LID];
	points[ID] = shared[LID].position;
	typedef struct { char c; short s; } Small;
	Small small;
	small.c = small.s = 1;
	((global Small *)raw)[ID] = small;
}

kernel void missing_member(global Padded *out) {
	Padded p;
	p.tag = 1, p.position = 2, p.extra.large = 3;
	out[ID] = p; // want uninitialized: written to out[0].count
}

typedef struct { int low, high, _pad0, paddle; } Range;

kernel void padding_by_name(global Range *out) {
	Range r;
	r.low = r.high = 1;
	out[ID] = r; // want uninitialized: written to out[0].paddle
	r.paddle = 2;
	out[ID] = r;
}

kernel void harmless_uses(global int *in, global int *out) {
	int unset, bits, chosen = in[ID] >= 0 ? 1 : unset;
	bits = bits & ~0xff | 5;
	bits = bits << 24 >> 24;
	if (in[ID] < 0 && unset || bits != 5)
		return;
	out[ID] = chosen + bits + unset * 0 + select(unset, 1, 1);
}

kernel void loads_more_than_it_uses(global int *fresh, global int *out) {
	local int tile[4];
	tile[LID] = fresh[ID];
	barrier(CLK_LOCAL_MEM_FENCE);
	out[ID] = ID < 100 ? 0 : tile[0];
}
