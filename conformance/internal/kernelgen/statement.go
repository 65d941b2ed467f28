package kernelgen

// statementRules are the assignments, which have the class <set>, and the control flow of a single work-item.
var statementRules = []rule{
	{class: statement, weight: 10, forms: []string{"<set>", "<set>", "<set>", "<set>", "<set>", "<set>", "<set>", "<set>"}},
	{class: "set", weight: 5, forms: []string{
		"u0 = <u>;", "u1 += <u>;", "u2 ^= <u>;", "u3 = <u>;", "u0 += <u>;", "i0 = <i> % 4096;", "i1 = <x>;", "l0 = <l>;",
	}},
	// Loads that the vectorizer merges, or whose indexes it guesses.
	{class: "set", weight: 1, forms: []string{
		"{ global const uint *p = in + <x> / 2; u0 += p[1] + 3 * p[0]; u2 ^= p[2] + 5 * p[4]; u3 += p[3]; }",
		"{ global const ulong *p = (global const ulong *)in + (gid & 127) * 5; l0 += p[1] + 3 * p[2] + 5 * p[0] + <l>; }",
		"u0 += in[x == 3 ? gid : gid + 1] + in[min(gid + 2, (int)n)] + <u>;", "u2 += in[x * (int)(n & 7) + y] * <u>;",
	}},
	// Results, each in a place of the work-item's own; see memory.go.
	{class: "set", weight: 2, forms: []string{
		"out[(3 + <g> % 4) * TOTAL + gid] += <u>;", "out[7 * TOTAL + (TOTAL - 1 - gid)] ^= <u>;", "out[8 * TOTAL + 4 * gid + (<u> & 3)] += <u>;",
		"((global uchar *)(out + 12 * TOTAL))[gid] = <u>;", "((global ushort *)(out + 13 * TOTAL))[2 * gid + 1] = <u>;",
		"((global ulong *)(out + 14 * TOTAL))[gid] += <l>;",
		"{ global uchar *p = (global uchar *)(out + 8 * TOTAL) + 16 * gid; for (int j = 0, end = <u> % 17; j < end; j++) p[j] += j; }",
	}},
	// Accesses that meet if the buffers overlap.
	{class: statement, weight: 1.5, forms: []string{
		"twin[(3 + <g> % 2) * TOTAL + gid] += <u>;", "{ out[4 * TOTAL + gid] = <u>; twin[3 * TOTAL + gid] ^= <u>; u0 += out[4 * TOTAL + gid]; }",
		"{ u1 += twin[3 * TOTAL + gid]; out[(3 + <g> % 3) * TOTAL + gid] += <u>; u2 ^= twin[3 * TOTAL + gid]; }",
		"for (K = 0; K < (<g> & 3); K++) { u1 += twin[4 * TOTAL + gid]; out[5 * TOTAL + gid] += <u>; {loop} }",
		"for (int j = 0, end = 20 + (<g> & 15); j < end; j++) shifted[j] = own[j] * 3 + u0;",
		"for (int j = 0; j < 36; j++) own[j] += shifted[j] + j;", "{ own[2] = <u>; shifted[0] += <u>; shifted[1] ^= <u>; u3 += own[2] + own[3]; }",
	}},
	{class: statement, weight: 4, forms: []string{
		"if (<b>) {}", "if (<b>) {}", "if (<b>) {} else {}", "if (<b>) {} else if (<b>) {}", "if (__builtin_expect(<b> != 0, 0)) {}",
	}},
	{class: statement, weight: 2, forms: []string{
		"for (K = 0; K < (<u> & 7); K++) {loop}", "for (K = 0; K < (<g> & 3); K++) {loop}", "for (K = 0; K < 3; K++) {loop}",
		"for (K = gid; K < (int)n + 40; K += 37 + TOTAL / 4) {loop}", "K = 0; while (K++ < 5 && <b>) {loop}",
		"K = 0; do {loop} while (++K < (<u> & 3));",
		"{ global const uint *p = in + gid; for (K = 0; K < (<g> & 3); K++, p += 64) { u1 += *p; {loop} } }",
		"for (K = -2; K < 70; K++) { u1 += in[gid * (int)(n & 3) + K + 2]; u3 = max(u3, (uint)K ^ in[K + x * 5 + 9]); }",
		"for (uint j = a & 3, end = <u> & 63; j < end; j++) l0 ^= ((global const ushort *)in)[gid * (n & 7) + j];",
		"for (K = 1; K < 40; K *= 2) { u2 += (uint)lid % (2 * K) + gid / K; {loop} }", "for (K = 64; K > 3; K /= 2) { u2 ^= gid % K; {loop} }",
	}},
	{class: statement, needs: outsideLoops, weight: 0.2, forms: []string{
		"for (K = 0; K < (<g> & 31) + 9; K++) { u1 += in[(K & 7) * (int)(n & 255) + x]; {loop} }",
	}},
	{class: statement, needs: mayBreak, weight: 2, forms: []string{"if (<b>) break;", "if (<b>) continue;"}},
	{class: statement, needs: inKernel | mayReturn, weight: 1, forms: []string{"if (<b>) return;", "if (gid >= n) return;"}},
	{class: statement, needs: gotos, weight: 3, forms: []string{
		"if (<b>) goto LABEL; {} LABEL:;", "if (<b>) { {} if (<b>) goto LABEL; {} } {} LABEL:;",
		"for (K = 0; K < 4; K++) { {loop} if (<b>) goto LABEL; } u2++; LABEL:;",
		"K = 0; if (<b> && n % 4 == 0) goto LABEL; for (; K < 2; K++) { u3 += 3; LABEL: {loop} }",
	}},
}
