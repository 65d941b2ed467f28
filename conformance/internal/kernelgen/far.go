package kernelgen

// farRules reach into an object of over 2 or 4 GB, around the places where a 32-bit index changes sign or wraps.
// The parameter at is SKEW below 2 GB, so the indexes of neighbouring work-items lie on both sides.
//
//	<far>     a byte of the object, whose offset modulo 2 GB is <beyond> - SKEW
//	<beyond>  an int from 0 to 4095. In a program that writes the object it is gid, so that each byte has one owner.
var farRules = []rule{
	{class: "beyond", weight: 1, forms: []string{"gid"}},
	{class: "beyond", needs: farIsReadOnly, weight: 1, forms: []string{"(2 * gid)", "(gid + k0)", "<x>"}},
	{class: "far", weight: 1, forms: []string{
		"far[at + gid]", "far[at + <beyond>]", "far[(size_t)at + <beyond>]", "(far + at)[<beyond>]", "far[0x80000000u - SKEW + <beyond>]",
		"(far + 0x80000000u)[<beyond> - SKEW]", "(far + 0x40000000)[(int)(at - 0x40000000) + <beyond>]",
	}},
	{class: "far", needs: over4GB, weight: 2, forms: []string{
		"far[at + 0x80000000u + gid]", "(far + 0x80000000u)[(int)at + gid]", "far[at + 0x80000000u + <beyond>]", "far[(uint)(<beyond> - SKEW)]",
		"(far + 0x80000000u)[(int)at + <beyond>]", "(far + 0x80000000u)[INT_MAX - SKEW + 1 + <beyond>]", "far[(ulong)at + 0x80000000u + <beyond>]",
	}},
	{class: "u", needs: hasFar, weight: 2, forms: []string{"(uint)<far>"}},
	{class: "set", needs: hasFar, weight: 2, forms: []string{"u0 += <far>;", "u1 ^= <far> * <u>;"}},
	{class: "set", needs: hasFar | farIsWritten, weight: 3, forms: []string{"<far> = <u>;", "<far> += <u>;"}},
	{class: "u", needs: farIsReadOnly, weight: 1, forms: []string{
		"((global const uint *)far)[at / 4 + <beyond>]", "((global const uint *)far)[(int)(at / 4) + <beyond>]",
		"(uint)((global const ushort *)far)[(int)(at / 2) + <beyond>]", "as_uint(vload4(0, far + (at + <beyond>)))", "(uint)far[<b> ? at + <beyond> : <x>]",
	}},
	{class: "u", needs: farIsReadOnly | over4GB, weight: 1, forms: []string{
		"((global const uint *)far)[(int)(at / 2) + <beyond>]", "(uint)((global const ushort *)far)[at + <beyond>]",
		"(uint)far[(<u> << 31) + <x>]", "(uint)far[2 * (at + <beyond>)]",
	}},
	{class: "input", needs: farIsReadOnly, weight: 1, forms: []string{"((global const uint *)far + (at / 4 + <beyond>))"}},
	{class: statement, needs: farIsReadOnly, weight: 1, forms: []string{
		"for (uint j = at + <beyond>, end = j + 50; j < end; j++) u2 += far[j];", "for (K = 0; K < (<g> & 3); K++) { u3 += far[at + gid + 16 * K]; {loop} }",
		"for (global const uchar *p = far + at, *end = far + (at + (<u> & 63)); p < end; p++) u0 += *p;",
	}},
	{class: statement, needs: farIsReadOnly | over4GB, weight: 1.5, forms: []string{
		"for (uint j = at + 0x80000000u + <beyond>, end = j + 50; j != end; j++) u2 += far[j];",
		"for (int j = at + <beyond>, left = 20 + (n & 31); left > 0; j++, left--) u1 += (far + 0x80000000u)[j];",
		"for (K = 0; K < (int)(n & 31) + 20; K++) u3 += (far + 0x80000000u)[(int)at + gid * (int)(n & 3) + K];",
		"{ int j = at + gid; for (K = 0; K < (<g> & 3); K++, j += 7) { SYNC u0 += (far + 0x80000000u)[j]; } }",
	}},
}
