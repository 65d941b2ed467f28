package kernelgen

// integerRules are the expressions that every program has.
//
//	<u>  a uint
//	<g>  a uint that is the same for a whole work-group
//	<i>  an int that stays far from overflow
//	<x>  an int that is a valid index of in
//	<b>  a truth value
//	<l>  a ulong
var integerRules = []rule{
	{class: "u", weight: 6, forms: []string{
		"1u", "u0", "u1", "u2", "u3", "a", "b", "(uint)gid", "(uint)lid", "0u", "31u", "0x80000000u", "0xFFFFFFF0u", "n",
		"(uint)get_global_id(0)", "(uint)get_local_id(0)", "(uint)get_group_id(0)",
	}},
	{class: "u", weight: 6, forms: []string{
		"(<u> + <u>)", "(<u> - <u>)", "(<u> * <u>)", "(<u> ^ <u>)", "(<u> & <u>)", "(<u> | <u>)", "(<u> << <u>)", "(<u> >> <u>)",
		"(<u> / (<u> | 1))", "(<u> % 7)", "(<u> / 100)", "(<u> % (<g> % 200 + 1))", "(uint)((int)<u> >> <u>)", "(uint)((int)<u> / 3)",
		"(<b> ? <u> : <u>)", "(uint)<b>", "(uint)<i>", "(uint)<l>", "<g>", "in[<x>]", "in[<x>]", "table[<u> & 7]",
		"rotate(<u>, <u>)", "rotate(<u>, 8u)", "min(<u>, <u>)", "clz(<u>)", "popcount(<u>)", "mul_hi(<u>, <u>)",
	}},
	// Indexes and conversions that are safe only behind their guards.
	{class: "u", weight: 1, forms: []string{
		"(i0 >= 3 && i0 < n ? in[i0 - 3] : 0)", "((uint)gid >= 5 ? in[(size_t)((uint)gid - 5) * 2] : 0)",
		"(gid > 0 ? (uint)((long)(INT_MAX - gid + 1) >> 4) : 0)", "(uint)((ulong)((uint)gid - 9) >> 20)",
		"(uint)(get_global_id(0) >> 16)", "(uint)((long)(int)get_global_id(0) >> 8)", "in[(uint)get_global_id(0) - (uint)get_global_offset(0)]",
	}},
	{class: "g", weight: 1, forms: []string{"3u", "n", "group", "g0", "2u", "64u", "(uint)get_local_size(0)", "(uint)get_global_size(0)"}},
	{class: "g", weight: 6, forms: []string{
		"(<g> + <g>)", "(<g> * <g>)", "(<g> >> 1)", "in[<g> & 4095]", "table[<g> & 7]", "(<g> > <g> ? <g> : 3u)",
	}},
	{class: "i", weight: 1, forms: []string{"1", "gid", "lid", "x", "y", "k0", "k1", "i0", "i1", "(int)n", "-3", "8"}},
	{class: "i", weight: 6, forms: []string{
		"(<i> + <i>)", "(<i> - <i>)", "(<i> * 2)", "(<i> * -3)", "(<i> / 4)", "(<i> >> 5)", "(<i> % 64)", "(<i> & 63)", "(<i> & 64)",
		"(<i> ^ (int)(<g> & 96))", "(<i> & (int)(<g> & 127) - 1)", "(<i> / (int)(<g> % 90 + 1))", "(<i> % (int)(<g> % 90 + 1))",
		"max(<i>, <i>)", "min(<i>, <i>)", "(int)(<u> & 255)", "(<i> * 2 | 1)", "~<i>", "(<b> ? <i> : <i>)",
	}},
	{class: "x", weight: 3, forms: []string{"0", "gid", "(gid + k0)", "(2 * gid + 1)", "(3 * gid)", "(1000 - gid)", "(k0 * 3 + lid)"}},
	{class: "x", weight: 3, forms: []string{
		"clamp(<i>, 0, 4095)", "(<i> & 4095)", "(int)((uint)<i> % 4093)", "(int)(<u> >> 20)", "(gid + (int)(<g> & 1023))", "clamp(<i>, 2, (int)n + 2)",
	}},
	{class: "b", weight: 3, forms: []string{"true", "(gid < n)", "(lid == 0)", "(a & 1)", "(x > 20)"}},
	{class: "b", weight: 6, forms: []string{
		"(<u> < <u>)", "(<u> == <u>)", "(<i> < <i>)", "(<i> >= <i>)", "(<i> != <i>)", "((uint)<i> <= <g>)", "(<g> & 1)", "(<u> & 2)",
		"((long)<l> > (long)<l>)", "(<b> && <b>)", "(<b> || <b>)", "!<b>",
	}},
	{class: "l", weight: 1, forms: []string{"1ul", "l0", "0x123456789ABCul", "get_global_id(0)", "get_global_id(1)"}},
	{class: "l", weight: 6, forms: []string{
		"(<l> + <l>)", "(<l> * <l>)", "(<l> ^ <l>)", "(<l> << <u>)", "(ulong)((long)<l> >> <u>)", "(<l> / (<l> | 1))", "(<l> % 1000)",
		"(ulong)<u>", "(ulong)(long)<i>", "upsample(<u>, <u>)", "max(<l>, <l>)", "(<b> ? <l> : <l>)", "((global const ulong *)in)[<x> / 2]",
	}},
}
