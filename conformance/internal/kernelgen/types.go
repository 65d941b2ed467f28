package kernelgen

// typeRules bring in the types other than 32-bit and 64-bit integers.
//
//	<c>            an int that comes from a char or a short
//	<e>, <f>, <d>  a half, a float and a double
//	<v>, <w>       a uint4 and a float8
//	<triple>       a Triple
var typeRules = []rule{
	{class: "c", weight: 1, forms: []string{"1", "(int)c0", "(int)c1", "(int)h0", "(int)h1", "(int)(char)gid", "(int)(uchar)(gid + 250)"}},
	{class: "c", weight: 1, forms: []string{
		"(int)(char)<u>", "(int)(ushort)<u>", "(int)(uchar)(<c> + <c>)", "(int)(short)(<c> * <c>)", "(int)(char)(<c> >> (<u> & 7))",
		"((<c> + <c> + 1) >> 1)", "(int)(short)(<c> / (<c> | 1))", "(int)add_sat((uchar)<c>, (uchar)<c>)", "(int)sub_sat((short)<c>, (short)<c>)",
		"(int)convert_uchar_sat(<c> * 3 - <c>)", "(int)abs_diff((char)<c>, (char)<c>)", "(int)rotate((ushort)<c>, (ushort)<c>)", "(int)clz((uchar)<c>)",
		"(int)mul_hi((short)<c>, (short)<c>)", "max(<c>, <c>)", "(int)((global const uchar *)in)[<x>]", "(int)((global const char *)in)[<x>]",
		"(int)((global const short *)in)[<x>]", "(int)((global const ushort *)in)[<x>]",
	}},
	{class: "u", needs: narrowTypes, weight: 2, forms: []string{"(uint)<c>", "(uint)(<c> * <c>)", "(uint)(<c> - <c>)"}},
	{class: "b", needs: narrowTypes, weight: 1, forms: []string{"(<c> < <c>)", "((uchar)<c> == (char)<c>)"}},
	{class: "x", needs: narrowTypes, weight: 1, forms: []string{"(int)(uchar)<c>", "((char)<c> + 128)", "(int)(uchar)(gid + <g>)"}},
	{class: "set", needs: narrowTypes, weight: 3, forms: []string{
		"c0 += <u>;", "c1 -= <c>;", "h0 = <u>;", "h1 *= <c>;", "c1 >>= <u> & 3;", "h0 ^= c0++ + <c>;",
		"((global uchar *)(out + 12 * TOTAL))[gid] = <c>;", "((global short *)(out + 13 * TOTAL))[2 * gid] = <c>;",
	}},

	{class: "e", weight: 1, forms: []string{"(half)1", "e0", "(half)0.1f"}},
	{class: "e", weight: 1, forms: []string{"(half)<f>", "(<e> + <e>)", "(<e> * <e>)", "(half)<i>", "(<b> ? <e> : <e>)"}},
	{class: "f", weight: 1, forms: []string{"1.0f", "f0", "f1", "-0.25f", "-0.0f", "(float)gid"}},
	{class: "f", weight: 6, forms: []string{
		"(<f> + <f>)", "(<f> * <f> - <f>)", "(<f> / <f>)", "(float)<i>", "(float)<u>", "(float)<l>", "(float)<d>", "(float)<e>", "sqrt(<f>)",
		"fabs(<f>)", "floor(<f>)", "fmax(<f>, <f>)", "(<b> ? <f> : <f>)", "(<b> ? sin(<f>) : 0.0f)", "exp(<f>)", "(- <f>)", "rint(<f>)",
		"vload_half(<x>, (global const half *)in)", "as_float(<u>)", "convert_float_rtz(<u>)",
	}},
	{class: "d", weight: 1, forms: []string{"1.0", "d0", "1e-3"}},
	{class: "d", weight: 6, forms: []string{
		"(<d> * <d> + <d>)", "(<d> - <d>)", "(<d> / <d>)", "(double)<f>", "(double)<l>", "(double)<u>", "(double)<i>", "(<b> ? <d> : <d>)",
		"fmin(<d>, <d>)", "trunc(<d>)",
	}},
	{class: "u", needs: floats, weight: 2, forms: []string{"bits(<f>)", "convert_uint_sat(<f>)", "(uint)convert_short_sat_rte(<f>)", "(uint)convert_int_sat(<d>)"}},
	{class: "l", needs: floats, weight: 1, forms: []string{"(ulong)convert_long_sat(<d>)", "convert_ulong_sat(<f>)"}},
	{class: "b", needs: floats, weight: 2, forms: []string{"(<f> < <f>)", "(<d> >= <d>)", "(<f> != <f>)", "(<e> > <e>)", "isinf(<f>)"}},
	{class: "set", needs: floats, weight: 3, forms: []string{
		"f0 = <f>;", "f1 += <f>;", "d0 = <d>;", "e0 = <e>;", "vstore_half(tame(<f>), 2 * gid, (global half *)(out + 13 * TOTAL));",
		"vstore_half_rtz(tame(<f>), <u> & 15, (private half *)words);", "((global float *)out)[6 * TOTAL + gid] = tame(<f>);",
	}},

	{class: "v", weight: 1, forms: []string{"((uint4)1)", "v0", "v0", "vload4(gid, in)"}},
	{class: "v", weight: 6, forms: []string{
		"(<v> + <v>)", "(<v> * <u>)", "(<v> >> <v>)", "((uint4)(<u>, <u>, <v>.yx))", "<v>.wzxx", "vload4(<x> / 4, in)",
		"select(<v>, <v>, <v>)", "as_uint4(<v> < <v>)", "(<b> ? <v> : <v>)", "convert_uint4(as_uchar4(<u>))", "((uint4)(vload3(gid, in), <u>))",
		"shuffle(<v>, <v>)", "as_uint4(as_short8(<v>) * as_short8(<v>))", "as_uint4(add_sat(as_uchar16(<v>), as_uchar16(<v>)))",
	}},
	{class: "w", weight: 1, forms: []string{"((float8)1.0f)", "w0", "convert_float8(vload8(gid, in) >> 20)"}},
	{class: "w", weight: 1, forms: []string{"(<w> * <w> + <w>)", "(<w> - <f>)", "((float8)(convert_float4(<v>), <w>.even))", "<w>.s76543210", "fmin(<w>, <w>)"}},
	{class: "u", needs: vectors, weight: 1.5, forms: []string{"v0.z", "<v>.w", "v0[<u> & 3]"}},
	{class: "l", needs: vectors, weight: 1, forms: []string{"as_ulong(<v>.xz)"}},
	{class: "b", needs: vectors, weight: 1, forms: []string{"any(<v> > <v>)"}},
	{class: "f", needs: vectors, weight: 1, forms: []string{"w0.s5", "dot(<w>.lo, <w>.hi)"}},
	{class: "set", needs: vectors, weight: 4, forms: []string{
		"v0 = <v>;", "v0.zx = <v>.hi;", "v0.y = <u>;", "w0 = <w>;", "w0.odd = <w>.lo;", "vstore4(<v>, <u> & 1, words);", "vstore4(<v>, gid, out + 8 * TOTAL);",
	}},
	{class: statement, needs: vectors, weight: 0.3, forms: []string{
		"for (K = 0; K < (int)(n & 3) + 33; K++) w0 += convert_float8(vload8(K * (int)(n & 3) + x % 256, in) >> 24);",
	}},

	{class: "triple", weight: 1, forms: []string{"((Triple){1, 2, 3})", "triples[0]", "((global const Triple *)in)[gid]"}},
	{class: "triple", weight: 1, forms: []string{
		"triples[<u> & 1]", "((Triple){<u>, <g>, <u>})", "(<b> ? <triple> : <triple>)", "((global const Triple *)in)[<x> / 4]",
	}},
	{class: "u", needs: aggregates, weight: 2, forms: []string{
		"mixed.a", "words[<u> & 7]", "words[<g> & 7]", "(uint)mixed.c[<u> & 3]", "<triple>.y", "rows[<u> & 1].cells[<u> & 7]",
	}},
	{class: "set", needs: aggregates, weight: 4, forms: []string{
		"words[<u> & 7] = <u>;", "words[<g> & 7] += <u>;", "mixed.c[<u> & 3] = <u>;", "mixed.a += <u>;", "triples[<u> & 1] = <triple>;",
		"triples[1].y ^= <u>;", "{ uint j = <u> & 3; u1 += words[j + 1] + 3 * words[j]; }", "rows[<u> & 1].cells[<u> & 7] += <u>;",
		"rows[<u> & 1] = rows[<g> & 1];", "((global Triple *)own)[<u> & 7] = <triple>;",
	}},

	{class: "u", needs: unions, weight: 2, forms: []string{
		"word.u", "pun.t.z", "(uint)word.b[<u> & 3]", "(uint)word.h[<g> & 1]", "pun.w[<u> & 7]", "(uint)pun.b[<u> & 31]", "(uint)pun.h[<g> & 15]",
		"fold(pun.l[<u> & 3])", "bits(pun.f[<g> & 7] * 2)", "pun.v[<u> & 1].y", "(uint)((Word){<u>}).b[2]", "(uint)((private ushort *)words)[<u> & 15]",
	}},
	{class: "set", needs: unions, weight: 5, forms: []string{
		"word.b[<u> & 3] = <u>;", "word.h[1] += <u>;", "word.f = tame(word.f + <f>);", "word.u ^= <u>;", "pun.w[<u> & 7] += <u>;", "pun.b[<u> & 31] = <u>;",
		"pun.b[5] ^= <u>;", "pun.h[<g> & 15] -= <u>;", "pun.l[<u> & 3] ^= <l>;", "pun.l[1] += <l>;", "pun.f[<u> & 7] = tame(<f>);", "pun.v[<g> & 1] = <v>;",
		"pun.t = <triple>;", "((private uchar *)words)[<u> & 31] = <u>;", "((private short *)&u3)[<u> & 1] = <u>;",
		"__builtin_memcpy(pun.b + (<u> & 15), (private uchar *)words + (<g> & 15), 7);", "{ Pun copy = pun; copy.h[<u> & 15] = <u>; pun.v[0] ^= copy.v[1]; }",
	}},
}
