package kernelgen

// wrapRules overflow signed integers, which wrap, and use the results wherever a range that the compiler
// had worked out without the wrap would mislead it. The parameter big is a little below INT_MAX, back is
// its negative, and huge is as far below LONG_MAX.
//
//	<s>, <t>  an int and a long of any value
//	<m>, <n>  a constant int and long, such as hashes and random generators use
//	<step>    an int to add to a counter
//	<order>   a comparison operator
var wrapRules = []rule{
	{class: "m", weight: 1, forms: []string{
		"12345", "1103515245", "1664525", "1013904223", "16777619", "0x5BD1E995", "(-1640531535)", "214013", "65599", "31",
		"0x40000000", "0x10000000", "INT_MAX", "(INT_MAX - 20)", "(INT_MIN + 9)", "2", "1",
	}},
	{class: "n", weight: 1, forms: []string{
		"11l", "6364136223846793005l", "1442695040888963407l", "0x100000001B3l", "0x5DEECE66Dl", "(LONG_MAX - 20)", "(1l << 62)", "(-7046029254386353131l)",
	}},
	{class: "s", weight: 1, forms: []string{
		"1", "gid", "gid", "lid", "x", "s0", "s0", "s1", "j0", "j1", "k0", "(int)a", "(int)n", "big", "(gid & 15)", "(gid + big)", "(back - gid)",
		"(int)get_global_id(0)", "(int)get_local_id(0)", "INT_MIN",
	}},
	{class: "s", weight: 3, forms: []string{"(<s> * <m> + <m>)", "(<s> * <m>)", "(<s> + <m>)", "(<m> - <s>)", "(<s> + <s>)", "(<s> - <s>)", "(<s> * <s>)", "(- <s>)"}},
	{class: "s", weight: 2, forms: []string{
		"(<s> << 27)", "(<s> << (<g> & 31))", "(<s> >> 16)", "(<s> ^ <s> >> 15)", "(<s> & 32767)", "(<s> | <m>)", "~<s>", "(<s> / 7)", "(<s> / 16)", "(<s> / <m>)",
		"(<s> % 1000)", "(<s> % 8)", "(<s> / (<s> | 1))", "min(<s>, <s>)", "max(<s>, 0)", "clamp(<s>, -100, 100)", "(int)abs(<s>)", "add_sat(<s>, <s>)",
		"mul_hi(<s>, <s>)", "hadd(<s>, <s>)", "(<b> ? <s> : <s>)", "(int)<t>", "(int)(<t> >> 32)", "(int)<u>", "<i>", "(int)(short)<s>", "((ushort)<u> * (ushort)<u>)",
	}},
	{class: "t", weight: 1, forms: []string{"1l", "t0", "(long)gid", "huge", "(huge + gid)", "(long)get_global_id(0)"}},
	{class: "t", weight: 1, forms: []string{
		"(long)<s>", "(long)<s>", "(<t> * <n> + <n>)", "(<t> * <n>)", "(<t> + <n>)", "(<t> - <t>)", "(<t> * <t>)", "(- <t>)", "(<t> << 50)", "(<t> >> 33)",
		"(<t> / 10)", "(<t> % 1000)", "max(<t>, <t>)", "(<t> + <s>)", "(long)(uint)<s>",
	}},

	{class: "u", needs: wrapping, weight: 4, forms: []string{
		"(uint)<s>", "(uint)<s>", "(uint)(<s> >> 16 & 32767)", "fold(<t>)", "fold(<s>)", "as_uint((float)<s>)", "fold(as_ulong((double)<s>))", "as_uint((float)<t>)",
		"(gid + big > 0 ? in[gid + big + back] : <u>)", "in[huge + <x> + (back - (LONG_MAX - INT_MAX))]", "words[<s> & 7]",
	}},
	{class: "g", needs: wrapping, weight: 1, forms: []string{"(uint)((int)<g> * <m> >> 8)", "(uint)(big + (int)(<g> & 63) < 0)"}},
	{class: "b", needs: wrapping, weight: 5, forms: []string{
		"(<s> < 0)", "(<s> < <s>)", "(<s> >= <m>)", "(<s> == <s>)", "(<t> < 0)", "(<t> > <t>)", "(<i> + big < (int)n)", "(gid + <m> < (int)n)",
		"(<i> - big > <i>)", "(gid + big < lid + <m>)", "(gid * <m> > 0)", "((long)<s> < <t>)",
	}},
	{class: "x", needs: wrapping, weight: 2, forms: []string{
		"(<s> & 4095)", "(<s> % 2048 + 2047)", "clamp(<s>, 0, 4095)", "((<s> >> 20) + 2048)", "(int)((uint)<s> % 4093)", "(int)(<t> & 4095)",
		"(int)(abs(<s>) % 4096)", "min(max(<s>, 0), 4095)",
	}},
	// Valid indexes whose partial sums and products wrap.
	{class: "x", needs: wrapping, weight: 2, forms: []string{
		"(gid + big + back)", "(2 * gid + big - (big - 7))", "(gid + big + big + 2 * SKEW + 2)", "(<x> + big + back)", "((back - <x> + big) * -1)",
		"(<x> * 65537 * -65535)", "(((<x> + big) * 3 + back * 3) / 3)", "(<x> + INT_MAX - SKEW + back)",
	}},
	{class: "set", needs: wrapping, weight: 6, forms: []string{
		"s0 = s0 * <m> + <m>;", "s1 = s1 * <m> + <s>;", "s0 = (s0 ^ <s>) * <m>;", "s0 = <s>;", "s1 += <s>;", "s1 = -s1 - <s>;", "t0 = t0 * <n> + <n>;", "t0 = <t>;",
		"for (int j = 0; j < 3; j++) s0 = s0 * <m> + <m>;", "for (int j = 0, end = <g> & 7; j < end; j++) s1 = s1 * <m> + j;",
		"{ int v = <s>; u0 += (v + <m> > v) + 2 * (v - <m> < v); }", "{ int v = <s>; u1 += v * 4 / 4 + (v * 6 % 3); }", "{ int v = <s>; u2 += (v < 0 ? -v : v) < 0; }",
		"{ int v = <s>; t0 += (long)(v + <m>) - v; }", "{ long v = <t>; u3 += (v + <n> > v) + (v * 2 >> 1 == v); }",
		"{ int i = <s>; if (i >= 0 && i < 4096) u0 += in[i]; }", "{ int i = <i> + big; if (i < 0 && i + INT_MIN < 4096) u1 += in[i + INT_MIN]; }",
		"out[3 * TOTAL + big + gid + back] += <u>;",
	}},
	{class: "step", weight: 1, forms: []string{"1", "1", "-1", "4", "-3", "0x30000000", "(int)n", "(gid & 3)", "<m>", "<i>"}},
	{class: "order", weight: 1, forms: []string{"<", "<", "<=", ">", ">=", "!="}},
	// Any counter against any limit. K ends those that would run for long.
	{class: statement, needs: wrapping, weight: 2, forms: []string{
		"{ int end = <s>, step = <step>; for (J = <s>, K = 0; J <order> end; J += step) { t0 += J; if (++K > 4) break; {loop} } }",
		"{ int end = INT_MAX - (<g> & 3), step = <step>; for (J = INT_MAX - (<u> & 7), K = 0; J <order> end; J += step) { t0 += J; if (++K > 9) break; } }",
		"{ int end = INT_MIN + (<u> & 3), step = <step>; for (J = INT_MIN + (<g> & 7), K = 0; end <order> J; J -= step) { u0 += J < 0; if (++K > 9) break; } }",
		"{ uint end = <u>, step = <step>; for (J = <s>, K = 0; J <order> end; J += step) { t0 += J; if (++K > 4) break; } }",
		"{ int from = <s>; for (J = from; J < from + 4; J++) t0 += J; }", "{ int from = <s>; for (J = from; J > from - 6; J -= 2) t0 += J; }",
		"{ long end = <t>, step = <step>; K = 0; for (long j = <t>; j <order> end; j += step) { u1 += j < 0; if (++K > 4) break; } }",
	}},
	// Counters and bounds that wrap.
	{class: statement, needs: wrapping, weight: 2.5, forms: []string{
		"for (J = INT_MAX - (int)(<u> & 3); J > 0; J++) {loop}", "for (J = INT_MAX - 1; J != INT_MIN + 2; J++) {loop}",
		"for (J = INT_MIN + (int)(<g> & 3); J < 0; J--) {loop}", "for (J = 1 + (gid & 3); J > 0; J += 0x30000000) {loop}",
		"for (J = 3; J > 0; J *= 256) {loop}", "{ int end = (J = <s>) + 3; for (; J < end; J++) {loop} }", "{ int end = (J = <s>) + 3; for (; J != end; J++) {loop} }",
		"for (J = <s>, K = 0; J <= J + 1 && K < 4; J++, K++) {loop}", "for (K = 0; K + big > 0 && K < 5; K++) {loop}",
		"for (J = big; J >= big; J++) t0 += J;", "for (J = big; J != big + 50; J++) u1 += in[J + back + x];",
		"for (K = 0; K < 40; K++) t0 += K * <m> + gid;", "for (K = 0; K < (int)(n & 31) + 20; K++) u2 += in[gid * 5 + big + K + back];",
		"for (long j = LONG_MAX - (<u> & 3); j > 0; j++) u3 += 3;", "for (J = INT_MAX - (int)(<g> & 3); J > 0; J++) { SYNC {=loop} }",
		"SYNC if (lid + big < (int)<g>) {} SYNC", "{ int v = gid + big; for (K = 0; K < (<g> & 3); K++, v += 9) { SYNC t0 += v; } }",
	}},
}
