package kernelgen

import (
	"fmt"
	"strings"
)

// packedRules compute as quantized networks, block matching, hashes and long arithmetic do.
//
//	<bytes>    the four bytes of a word, with or without a sign, as an int4
//	<byteterm> a term of a sum over the arrays of bytes p and q
var packedRules = []rule{
	{class: "bytes", weight: 1, forms: []string{"convert_int4(as_uchar4(a))"}},
	{class: "bytes", weight: 8, forms: []string{
		"convert_int4(as_uchar4(<u>))", "convert_int4(as_char4(<u>))", "convert_int4(as_char4(b))", "convert_int4(as_uchar4(n * 0x9e3779b9))",
		"convert_int4(as_char4(<g>))", "(convert_int4(as_uchar4(<u> >> 4 & 0x0f0f0f0f)) - 8)", "(convert_int4(as_uchar4(<u>)) - (int)(n & 255))",
		"(int4)(77, 150, 29, 0)", "(int4)(-1, 2, -128, 127)", "convert_int4(vload4(0, (global const uchar *)own))",
	}},
	{class: "byteterm", weight: 1, forms: []string{"p[k]", "p[k] * q[k]", "(p[k] - 3) * q[k + 1]", "abs(p[k] - p[k + 7])", "p[k] * k"}},
	{class: statement, needs: packedIntegers, weight: 5, forms: []string{
		byteArrays + "for (int k = 0; k < (int)(n % 70); k++) u1 += <byteterm>; }",
		byteArrays + "for (int k = <u> % 9; k < (int)(a % 90) - 5; k++) { u1 += <byteterm>; u2 -= <byteterm>; } }",
		byteArrays + "uint k = b % 5; for (; k < n % 50; k++) u3 += <byteterm>; u0 += k; }",
		byteArrays + "for (size_t k = 0; k < 131; k++) u2 += <byteterm>; }",
	}},
	{class: statement, needs: packedIntegers, weight: 8, compose: (*generator).sumOfSmallTerms},
	{class: statement, needs: packedIntegers, weight: 3, forms: []string{
		"{ short2 p = as_short2(a * 0x10001 + <u>), q = as_short2(<u>); u1 += (uint)(p.x * q.x) + (uint)(p.y * q.y); }",
		"{ uchar4 d = abs_diff(as_uchar4(b), as_uchar4(<u>)); u2 += d.x + d.y + d.z + d.w; }",
	}},
	{class: statement, needs: packedIntegers, weight: 4, forms: []string{
		"{ uint w = <u>; u1 ^= bitselect(rotate(w, 24u), rotate(w, 8u), 0x00ff00ffu); }",
		"{ uint w = <u>; u2 += w << 24 | (w & 0xff00) << 8 | (w >> 8 & 0xff00) | w >> 24; }",
		"u3 += <u> << 11 | <u> >> 21;", "u1 += popcount(<u> ^ <u>) + popcount(<l>);",
		"{ ulong p = <l>, q = <l>, c = <l>, low = p * q + c; u2 += fold(mul_hi(p, q) + (low < c)) + fold(low); }",
		"u3 ^= fold(mul_hi(<l> >> 12, <l> | 1ul << 63));",
		"for (K = 0; K < 5; K++) { uint t = rotate(u0, 5u) + (u1 ^ u2) + u3 + K; u3 = u2; u2 = u1; u1 = u0; u0 = t; }",
	}},
}

const byteArrays = "{ global const uchar *p = (global const uchar *)own + (n & 7); global const char *q = (global const char *)own; "

// sumOfSmallTerms adds up products or differences of three or four pairs of bytes, in any order.
func (g *generator) sumOfSmallTerms(scope) string {
	term := pick(g, "p.s%[1]d * q.s%[1]d", "q.s%[1]d * p.s%[1]d", "abs(p.s%[1]d - q.s%[1]d)", "(p.s%[1]d - q.s%[1]d) * (p.s%[1]d - q.s%[1]d)", "p.s%[1]d")
	var terms []string
	for _, slot := range g.Perm(4)[:3+g.IntN(2)] {
		terms = append(terms, fmt.Sprintf(term, slot))
	}
	return fmt.Sprintf("{ int4 p = <bytes>, q = <bytes>; u%d += %s; }", g.IntN(4), strings.Join(terms, " + "))
}
