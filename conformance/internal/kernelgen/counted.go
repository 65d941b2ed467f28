package kernelgen

// countedRules spell loops that walk through memory in all the ways that the optimizer brings to one. Each starts
// with a <walk>, which declares the counter's type T, its start from, a count, and a row to read. The count is at most 36,
// so that a walk through shifted, which may start 3 words into own, stays among the work-item's 40.
//
//	<visit>  a statement for the counter k, which is less than 40 away from the start
//	<pass>   a statement for the pointers p, into the row, and q, into the work-item's own words
//	<leave>  an exit that comes within 40 iterations, and that the optimizer cannot count
var countedRules = []rule{
	{class: "counter", weight: 1, forms: []string{"int", "int", "uint", "long", "size_t"}},
	{class: "edge", weight: 1, forms: []string{
		"0", "0", "1", "gid", "(40 * gid)", "(gid - 20)", "(INT_MAX - (int)(n & 31))", "(INT_MAX - (gid & 63))", "(INT_MIN + (gid & 31))",
		"(UINT_MAX - (gid & 63))", "(LONG_MAX - (gid & 63))", "(LONG_MIN + (n & 31))", "(long)(int)a",
		"(gid * (n % 50))", "(INT_MAX - 700 + gid * (n % 50))", "(UINT_MAX - 700 + gid * (n % 50))",
	}},
	{class: "few", weight: 1, forms: []string{"(n % 37)", "(36 - n % 5)", "(a % 37)", "(gid % 37)", "36", "(n & 1)"}},
	{class: "row", weight: 1, forms: []string{"in", "in + gid", "in + (gid & 63) * (n % 50)", "in + b % 2048"}},
	{class: "walk", weight: 1, forms: []string{"typedef int T; T from = gid, count = n % 37; global const uint *row = in + 1;"}},
	{class: "walk", weight: 1, forms: []string{"typedef <counter> T; T from = <edge>, count = <few>; global const uint *row = <row> + 1;"}},
	{class: "walk", weight: 2, forms: []string{ // the lanes' counts agree, until a limit wraps
		"typedef <counter> T; T from = INT_MAX - 700 + gid * (n % 50), count = n % 37; global const uint *row = <row> + 1;",
	}},
	{class: "visit", weight: 1, forms: []string{
		"u1 += row[k - from];", "u3 = max(u3, row[k - from] ^ (uint)k);", "l0 -= row[40 - (k - from)] + k;", "u0 = u0 * 3 + row[k - from];",
		"own[k - from] += row[k - from];", "shifted[k - from] = own[k - from] * 3 + k;", "own[39 - (k - from)] ^= row[k - from];",
		"u2 ^= row[(uchar)k];", "u2 += (row + 128)[(char)k];", "if (row[k - from] & 1) u1 += k;",
	}},
	{class: "pass", weight: 1, forms: []string{"u1 += *p;", "*q += *p;", "*q = *p + p[-1] + u0;", "u0 = u0 * 3 + *p + *q;", "if (*p & 1) *q ^= 5;"}},
	{class: "leave", weight: 1, forms: []string{"if ((fuse = fuse * 3 / 4) == 0) break;"}},

	{class: statement, needs: countedLoops | hasInput | hasOutput, weight: 5, forms: []string{
		"{ <walk> T k; for (k = from; k < from + count; k++) <visit> l0 += k; }", "{ <walk> for (T k = from; k != from + count; k++) <visit> }",
		"{ <walk> T k = from + count; while (k-- != from) <visit> l0 += k; }", "{ <walk> for (T k = from + count; k > from; k--) <visit> }",
		"{ <walk> T last = from + count; if (last + 1 > last) for (T k = from; k <= last; k++) <visit> }",
		"{ <walk> if (from - 1 < from) for (T k = from + count; k >= from; k--) <visit> }",
		"{ <walk> T k = from; do <visit> while (k++ != from + count); l0 += k; }", "{ <walk> T k = from, left = count + 1; do <visit> while (k++, --left); }",
		"{ <walk> from = 0; T k = 0; do <visit> while (++k < count); l0 += k; }", "{ <walk> from = 0; for (T k = count; k--;) <visit> }",
		"{ <walk> from = 0; for (int k = (int)count - 9; k >= 0; k--) <visit> }", "{ <walk> from = 0; for (int k = 0; k < (size_t)count + (n >> 31); k++) <visit> }",
		"{ <walk> for (T k = from;; k++) { if (k == from + count) break; <visit> } }",
	}},
	{class: statement, needs: countedLoops | hasInput | hasOutput, weight: 4, forms: []string{
		"{ <walk> global const uint *p = row, *end = p + count; global uint *q = own; for (; p != end; p++, q++) <pass> u2 += q - own; }",
		"{ <walk> global const uint *p = row, *end = p + (int)count - 9; global uint *q = shifted; for (; p < end; p++, q++) <pass> u2 += p - row; }",
		"{ <walk> global const uint *p = row; global uint *q = own; for (; p <= row + count; p += 2, q++) <pass> u2 += p - row; }",
		"{ <walk> global const uint *p = row + count; global uint *q = own; for (; p >= row; p--, q++) <pass> }",
		"{ <walk> global const uint *p = row; global uint *q = own + count; do <pass> while (p++, q-- != own); }",
		"{ <walk> global const uint *p = row; global uint *q = own; for (T k = 0; k < count; k += 2, p += n & 7, q++) { <pass> } }",
		"{ <walk> global const uint *p = row; global uint *q = own; for (T k = from; k < from + count; k++, p++, q++) <pass> }",
	}},
	// Counts that agree between work-items, but for those whose limit wraps or is cut short.
	{class: statement, needs: countedLoops | hasInput, weight: 4, forms: []string{
		"{ int from = INT_MAX - 700 + gid * (n % 50), last = from + n % 37; if (last != INT_MAX) for (int k = from; k <= last; k++) u0 = u0 * 3 + in[k - from]; }",
		"{ int from = gid * (n % 50), count = min((int)(n % 37), 900 - from); for (int k = 0; k < count; k++) u0 = u0 * 3 + in[from + k]; }",
	}},
	// Any start against any limit, so that counts are negative, huge or endless.
	{class: statement, needs: countedLoops | hasInput | hasOutput, weight: 3, forms: []string{
		"{ <walk> global const uint *p = row; <counter> end = <edge>; uint fuse = 999; for (T k = from; k <order> end; k++, p++) { l0 += k ^ *p; <leave> } }",
		"{ <walk> global const uint *p = row; <counter> end = <edge>; uint fuse = 999; for (T k = from; end <order> k; k--, p++) { l0 += k ^ *p; <leave> } }",
		"{ <walk> global const uint *p = row; T end = <edge>, k = from; uint fuse = 999; do { l0 += k ^ *p++; <leave> } while (++k <order> end); l0 += k; }",
		"{ <walk> global const uint *p = row, *end = p + <length>; uint fuse = 999; for (; p < end; p++) { u1 += *p; <leave> } u2 += p - row; }",
		"{ <walk> global const uint *p = row, *end = p + from; uint fuse = 999; for (; p != end; p += 2) { u1 += *p; <leave> } u2 += p - row; }",
	}},
	{class: statement, needs: countedLoops | hasInput, weight: 1, forms: []string{
		"{ global const uint *p = in + gid, *end = p + (<g> & 3); for (; p != end; p++) { u1 += *p; {loop} } }",
		"{ global const uint *p = in + gid, *end = p + (<g> & 3); for (; p != end; p++) { u1 += *p; SYNC {=loop} } }",
	}},
}
