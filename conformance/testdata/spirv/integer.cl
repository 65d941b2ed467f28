#include "record.h"
#define BOTH(...) { int4 a = s, b = t; RECORD(int4, as_int4(__VA_ARGS__)) } { uint4 a = u, b = v; RECORD(int4, as_int4(__VA_ARGS__)) }
#define TWO(f) BOTH(f(a, b))
#define THREE(f) BOTH(f(a, b, a.wzyx))

KERNEL {
	uint4 u = RANDOM4(0), v = RANDOM4(1);
	int4 s = as_int4(u), t = as_int4(v);
	BOTH(abs(a)) TWO(abs_diff) TWO(add_sat) TWO(hadd) TWO(rhadd) BOTH(clamp(a, min(b, b.wzyx), max(b, b.wzyx))) BOTH(clz(a))
	BOTH(ctz(a)) THREE(mad_hi) THREE(mad_sat) TWO(max) TWO(min) TWO(mul_hi) TWO(rotate) TWO(sub_sat) BOTH(popcount(a))
	BOTH(mad24(a >> 20, b >> 20, a >> 2)) BOTH(mul24(a >> 20, b >> 20)) THREE(bitselect) THREE(select)
	BOTH(a / (b >> 16 | 1)) BOTH(a % (b >> 16 | 1)) BOTH(a >> b) BOTH(~a << b) BOTH(a < b) BOTH(a <= b) BOTH(a > b) BOTH(a >= b)
	RECORD(long4, upsample(s, v)) RECORD(ushort4, upsample(as_uchar4(u.x), as_uchar4(v.x))) RECORD(uchar, abs((char)s.x))
	RECORD(int8, shuffle(s, (uint8)(u, v))) RECORD(int2, shuffle2(s, t, v.xy)) RECORD(int, s[v.x & 3]) RECORD(int8, (int8)(s.wzy, t, 7))
	RECORD(char16, as_char16(u) + (char16)(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16))

	// Indexes that LLVM computes in 64 bits.
	int i = get_global_id(0);
	uint j = get_global_id(0);
	RECORD(uint4, (uint4)(in[i + 1], in[4 * i + 3], in[3 * i], in[40 - i])) RECORD(uint2, (uint2)(in[j], in[2 * j + 1]))
	RECORD(long, (int)(as_ulong(u.xy) * 5 + 9)) RECORD(ulong, as_ulong(u.zw) & 0xfffffff0)

	float4 f = convert_float4(s) * 0x1p-22f;
	RECORD(char4, convert_char4_sat(s >> 23)) RECORD(uchar4, convert_uchar4_sat(s >> 22)) RECORD(char4, convert_char4_sat(u >> 24))
	RECORD(ushort, convert_ushort_sat(u.x >> 15)) RECORD(int4, convert_int4_rtn(f)) RECORD(uchar4, convert_uchar4_sat_rte(f))
	RECORD(float4, convert_float4_rtz(u)) RECORD(float, convert_float_rtp(as_long(s.xy))) RECORD(uint, fabs(f.x)) RECORD(long4, convert_long4(f))
	RECORD(half4, convert_half4_rtn(f)) RECORD(float, (char)s.x) RECORD(double, u.x) RECORD(ulong4, convert_ulong4(u))

	float scratch[8] = {0};
	short halves[16] = {0};
	vstore3(f.xyz, 1, scratch);
	vstore_half(f.x, 0, (half*)halves);
	vstore_half_rtz(f.y, 1, (half*)halves);
	vstore_half2(f.zw, 1, (half*)halves);
	vstorea_half3_rtp(f.xyz, 1, (half*)halves);
	vstore_half4_rtn(f, 2, (half*)halves);
	vstorea_half4(f, 3, (half*)halves);
	prefetch(in, 4);
	RECORD(float8, vload8(0, scratch)) RECORD(short16, vload16(0, halves)) RECORD(float, vload_half(1, (half*)halves))
	RECORD(float4, vload_half3(1, (half*)halves).xyzz) RECORD(float4, vloada_half3(1, (half*)halves).xyzz)
}
