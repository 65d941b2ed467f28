package kernelgen

// longLoopRules make loops whose iterations may become lanes. In each, k goes through 0 to count-1 in some order and
// spelling, and the loop's body is a few statements. One that writes memory has at most 36 iterations.
//
//	<take>   a statement that only reads memory, for k below 512
//	<write>  a statement for k below 37, which may write the work-item's own words
//	<term>   a float; those from small integers make ties, and those of both signs cross powers of two
//	<seed>   the first value of a sum
var longLoopRules = []rule{
	{class: "term", weight: 1, forms: []string{
		"(float)(row[k] & 255)", "(row[k] % 1000) * 0.001f", "(row[k] % 2001 - 1000.0f) * 0.37f", "(row[k] & 7) * 0.25f", "as_float(row[k])",
		"(int)row[k] * 1e-9f", "-(float)(row[k] & 3)", "(row[k] & 1 ? 0.0f : -0.0f)", "(row[k] & 63 ? 1.5f : NAN)", "(row[k] & 15) * 0x1p-149f",
		"sqrt((float)row[k])", "sin((float)row[k])", "fmod(row[k] * 1e9f, 7.0f)", "((int)(row[k] % 5) - 2) * 0.5f", "(row[k] & 255) * 1e36f",
	}},
	{class: "seed", weight: 1, forms: []string{
		"0", "-0.0f", "(float)a", "(a & 4095)", "(0x1p23f + (a & 63))", "(0x1p24f - (a & 255))", "(-0x1p23f - (a & 31))", "0x1p22f", "0x1p53", "as_float(b)",
		"INFINITY", "0x1p-126f",
	}},
	{class: "take", weight: 3, forms: []string{
		"sum += <term>;", "sum -= <term>;", "sum += <term> * <term>;", "if (row[k + 1] & 2) sum += <term>;", "wide += <term>;", "wide += (double)<term> * k;",
		"sum += <term>; sum -= <term>;", "if (row[k] & 4) sum += in[row[k] & 1023] & 7; else sum -= <term>;", "four += (float4)(<term>, k, 1, <term>);",
	}},
	{class: "take", weight: 3, forms: []string{
		"most = fmax(most, <term>);", "most = fmin(<term>, most);", "most = max(most, <term>);", "{ float t = <term>; if (t >= most) most = t, i1 = k; }",
		"if (row[k] > u3) { u3 = row[k]; u2 += in[u3 & 1023]; }", "if (<term> > most) { most += 1; sum += <term>; }", "if (row[k] % 61 == 0) i1 = k;",
		"{ float t = <term>; u1 += t > most; most = fmax(most, t); }", "four = fmax(four, convert_float4(vload4(k, row)));", "seen |= <term> > 200;",
	}},
	{class: "take", weight: 3, forms: []string{
		"if (row[k] & 1) u1 += in[row[k + 2] & 4095];", "u2 = min(u2, row[2 * k + 1]);", "l0 += row[k * (int)(n & 3)];", "u3 = row[k] + k;", "f1 = <term>;",
		"u0 = u0 * 3 + bits(<term>);", "{ u1 += row[k] - u3; u3 = row[k]; }", "v0 += vload4(k, row).wzyx;", "c0 += row[k] > a;", "u2 ^= element(row, k);",
		"for (uint j = 0, end = row[k] & 3; j < end; j++) u1 += row[k + j];", "{ uint t = row[k]; while (t > 9) t /= 3; u2 += t; }",
		"if (k >= 20) u1 += row[k - 20];", "if (row[k] & 8) cursor = row + k;", "if (row[k] & 1) continue;",
		"{ int far_off = k + (INT_MAX - 9); if (far_off < 0) u1 += row[far_off - INT_MIN]; }",
		"switch (row[k] & 3) { case 0: u1++; case 1: u2 += row[k + 1]; break; case 2: u1 -= k; }",
	}},
	{class: "take", weight: 2, forms: []string{
		"{ kept += row[k] & 3; u1 += in[kept & 1023]; }", "{ u3 = max(u3, row[k]); u2 += u3 ^ k; }", "{ if (row[k] & 1) l0 -= row[k + 1]; sum += l0 & 7; }",
		"{ c0 ^= row[k]; u0 = u0 * 3 + c0; }", "{ u1 += kept; kept += row[k] > a; f1 = kept; }",
	}},
	{class: "write", weight: 0.3, forms: []string{
		"{ uint t = own[k]; own[k] = u1; u1 += t; }", "{ own[k] *= 3; u1 += own[k]; shifted[k] = u1; }", "own[k] = u3 = min(u3, shifted[k]);",
	}},
	{class: "write", weight: 1, forms: []string{
		"own[k] = bits(<term>);", "if (row[k] & 1) own[k] += k;", "own[k] = bits(sum += <term>);", "own[row[k] % 40] += k;", "own[row[k] % 40] = k;",
		"shifted[k] = own[k] + 1;", "own[k + 1] = own[k] * 3;", "own[k * (int)(n & 1)] += row[k];", "own[0] = row[k];", "u1 += own[k];", "u2 += shifted[36 - k];",
		"if (row[k] & 2) own[kept++ % 40u] = k;", "((global uchar *)own)[3 * k] += k; ((global uchar *)own)[3 * k + 1] = row[k];", "words[k & 7] += row[k];",
		"vstore2(convert_ushort2(vload2(k, row)), k, (global ushort *)own);", "if (row[k] > u3) own[k] = u3 = row[k];",
		"for (uint j = 0, end = row[k] & 3; j < end; j++) own[k + j] = k;", "for (uint j = 0, end = row[k] & 3; j < end; j++) own[k] += row[j];",
	}},
	{class: "sweep", weight: 1, forms: []string{
		"for (int k = 0; k < count; k++)", "for (int k = count; k--;)", "for (int k = count - 1; k >= 0; k -= 2)", "for (size_t k = 0; k != count; k++)",
		"for (uint k = gid & 1; k <= count; k += 1 + n % 2)", "for (int k = 0; k < (size_t)count; k++)", "for (short k = 1; k < count; k++)",
		"for (long k = count; k > 0; k -= 1 + (a & 1))",
		"for (int k = 0, left = 20 + a % 99; k < count; k++) if (--left < 0) break; else",
		"for (int k = 0; k != 17 + (b & 63); k++) if (k >= count) break; else",
	}},
	{class: statement, needs: longLoops | hasInput | outsideLoops, weight: 6, forms: []string{
		inLongLoop("40 + (n + a) % 100", "<sweep> { <take> }"), inLongLoop("40 + (n + a) % 100", "<sweep> { <take> <take> }"),
		inLongLoop("a % 200", "<sweep> { <take> <take> <take> }"), inLongLoop("64", "int k = 0; do { <take> <take> } while (++k < count); u0 += k;"),
		inLongLoop("b % 100", "for (global const uint *p = row; p < row + count; p++) { int k = p - row; u1 ^= *p; <take> }"),
	}},
	{class: statement, needs: longLoops | hasInput | hasOutput, weight: 5, forms: []string{
		inLongLoop("36 - a % 5", "<sweep> { <write> <take> }"), inLongLoop("36 - n % 24", "<sweep> { <write> <write> }"),
		inLongLoop("36", "<sweep> { <take> <write> <write> }"),
	}},
	// Stream compaction, and stores that only look like it: their places repeat, leave gaps or go down.
	{class: "rank", weight: 1, forms: []string{"keep", "keep", "keep", "(keep & row[k] >> 9)", "(keep | (row[k] % 23 == 0))", "(row[k] >> 5 & 1)"}},
	{class: "keep", weight: 1, forms: []string{"(row[k] & 1)", "(row[k] % 9 == 0)", "(row[k] % 9 != 0)", "(k > (n & 31))"}},
	{class: statement, needs: longLoops | hasInput | hasOutput, weight: 3, forms: []string{
		inLongLoop("36", "<sweep> { int keep = <keep>; if (keep) own[kept] = row[k]; kept += <rank>; }"),
		inLongLoop("36", "<sweep> { int keep = <keep>; if (keep) own[38 - kept] = k; kept += <rank>; }"),
		inLongLoop("36", "size_t to = 0; <sweep> { int keep = <keep>; if (keep) ((global ushort *)own)[to] = k; to += <rank>; }"),
		inLongLoop("18", "<sweep> { int keep = <keep>; if (keep) ((global ulong *)own)[kept] = l0 + k; kept += <rank>; }"),
	}},
	{class: statement, needs: collectives | together, weight: 2, forms: []string{
		"{ uint keep = <b> != 0, to = work_group_scan_exclusive_add(keep | (a % 61 == 0)); if (keep) tile[to] = <u>; SYNC u0 += tile[lid]; SYNC }",
	}},
}

// inLongLoop gives a loop the variables that its statements use, and takes up their results.
func inLongLoop(count, loop string) string {
	return "{ int count = " + count + ", kept = 0; global const uint *row = in + b % 1024; bool seen = false; " +
		"float sum = <seed>, most = <seed>; double wide = <seed>; float4 four = sum; " + loop +
		" u2 += bits(sum) + 3 * bits(most) + (isnan(wide) ? 1 : fold(as_ulong(wide))) + bits(four.x) + bits(four.w) + seen + kept; }"
}
