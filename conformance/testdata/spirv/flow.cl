#include "record.h"

typedef struct node { constant struct node* next; short weight; } node;
typedef struct __attribute__((packed)) { char tag; long value; } tight;
typedef struct { float2 at; tight inner[2]; bool flag; } shape;
typedef union { uint word; uchar bytes[4]; } either;

constant node last = {0, 5}, first = {&last, 9};
constant int squares[4][3] = {{0, 1, 4}, {9}, {0}, {81, 100, 121}};
constant int* constant middle = &squares[3][1];

shape grown(shape s, int by) {
	s.at *= by;
	s.inner[by & 1].value += by;
	s.flag = !s.flag;
	return s;
}

uint classify(uint x) {
	switch (x) {
	case 0: return 17;
	case 1: case 2: x += 40;
	case 3: x *= 3; break;
	case 5: return 1234;
	case 6: case 9: case 12: x ^= 0xff; break;
	case 0x80000000u: return 1;
	}
	return x;
}

KERNEL {
	local uint tile[16], copy[16];
	uint x = RANDOM(0), id = get_local_id(0);
	RECORD(uint, classify(x & 0x300 ? x % 14 : x)) RECORD(int, squares[x & 3][x % 3] + *middle)
	int weight = 0;
	for (constant node* n = x & 1 ? &first : &last; n; n = n->next)
		weight += n->weight;
	RECORD(int, weight)

	shape s = {(float2)(1, 2), {{'a', x}, {'b', 2}}, x & 4}, t = grown(s, x & 7);
	either e = {x};
	RECORD(float4, (float4)(s.at, t.at)) RECORD(long4, (long4)(t.inner[0].value, t.inner[1].value, t.flag, sizeof t)) RECORD(uint, e.bytes[x & 3])

	uint steps = 0, history[12] = {0};
	global const uint* p = in;
	if (x & 2)
		goto inside;
	do {
		steps += *p++ & 3;
inside:
		history[steps++ % 12] += x;
	} while (steps < x % 23);
	RECORD(uint2, (uint2)(steps, history[x % 12])) RECORD(long, p - in)

	tile[id] = x;
	barrier(CLK_LOCAL_MEM_FENCE);
	event_t done = async_work_group_strided_copy(copy, in, 16, 3, 0);
	wait_group_events(1, &done);
	mem_fence(CLK_GLOBAL_MEM_FENCE);
	RECORD(uint, tile[15 - id] + copy[id])
	uint dim = x % 3;
	RECORD(ulong8, (ulong8)(get_global_id(dim), get_local_id(dim), get_group_id(dim), get_global_size(dim), get_local_size(dim), get_num_groups(dim), get_global_offset(dim), get_work_dim()))
	if (id == 3)
		printf("%s %d %.2f %v2hlx\n", "item", (int)get_global_id(0), s.at.y, (uint2)(x, 1));

	const sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;
	int2 at = (int2)(get_global_id(0), 0);
	RECORD(float4, read_imagef(image, smooth, (float2)(x % 100) / 31)) RECORD(float4, read_imagef(image, at))
	RECORD(int4, (int4)(get_image_dim(image), get_image_channel_order(image), get_image_channel_data_type(canvas)))
	write_imagei(canvas, at, as_int4(RANDOM4(1)) >> 23);
}
