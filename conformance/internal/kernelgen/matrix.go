package kernelgen

// matrixRules make the kernels of linear algebra, whose work-items go the same way and share what they read. Nearly any
// other statement would spoil that, so they are programs of their own. The range is at most 64 by 24.
//
//	<over>    the head of a loop whose counter k stays below 40
//	<column>  an index that is the same in all rows of the range
//	<line>    one that is the same in all its columns
var matrixRules = []rule{
	{class: "within", weight: 1, forms: []string{"1", "1", "y < (int)(n % 23)", "x < n % 61 && y < 9", "x <= y + 20", "y != 2", "gid < n"}},
	{class: "over", weight: 1, forms: []string{
		"for (int k = 0; k < (int)(n % 37); k++)", "for (uint k = 0; k < n % 37; k++)", "for (int k = 3; k <= (int)(n % 37); k++)",
		"for (size_t k = 0; k != n % 37; k++)", "for (int k = n % 7; k < (int)(n % 11) - 2; k++)", "for (int k = 0; k < 35; k++)",
		"for (int k = 0, j = INT_MAX - n % 7; j != INT_MIN + 9; j++, k++)",
	}},
	{class: "column", weight: 1, forms: []string{"x + 64 * k", "x * 24 + k", "x * (n % 7 + 17) + k", "(in[x] & 1023) + k"}},
	{class: "line", weight: 1, forms: []string{"y * 40 + k", "y * (n % 50) + k", "y + 24 * k", "max(y - 1, 0) + k"}},
	{class: "product", weight: 1, forms: []string{"u0 += in[x + k] * in[y + k];"}},
	{class: "product", weight: 1, forms: []string{
		"u0 += in[<column>] * in[<line>];", "f0 = mad(in[<column>] & 255, (float)(in[<line>] & 15), f0);", "if (in[<column>] & 1) u1 += in[<line>];",
		"l0 = l0 * 3 + (((global const ulong *)in)[x * 16 + k] ^ in[<line>]);", "own[k] += in[<column>] - in[<line>];",
		"v0 += vload4(x + 16 * k, in) * in[<line>];", "v0 = v0.yzwx + vload4(2 * x + k, in) * vload4(y + k, in);",
		"w0 = w0 * 0.5f + convert_float8(vload8(x + 8 * k, in) >> 24) * (in[<line>] & 7);",
	}},
	{class: "product", weight: 1, forms: []string{ // components that can be rejoined
		"{ uint4 p = vload4(x + 16 * k, in); uint q = in[<line>]; v0.x += p.x * q; v0.y += q * p.y; v0.z += p.w * q; v0.w += p.z * q; }",
	}},
	{class: "matrix", weight: 1, forms: []string{"u1 += in[x * 24 + y];", "u1 += in[x * (n % 9 + 24) + y] * in[x];"}},
	{class: "matrix", weight: 1, forms: []string{
		"vstore4(vload4(2 * gid + 1, in) * 3 + vload4(gid, in).wzyx, gid, out + 8 * TOTAL);", "vstore8(vload8(gid, in) ^ n, gid, out + 56 * TOTAL);",
		"int skip = n - min(n, 9999u); own[0] = 1; ((global uint4 *)(out + 8 * TOTAL) + skip)[gid] = ((global const uint4 *)in + skip)[gid] * 5;",
		"vstore16(vload16(gid, (global const uchar *)in) + (uchar)n, gid, (global uchar *)(out + 8 * TOTAL));",
	}},
	{class: "matrix", weight: 1, forms: []string{"if (<within>) <over> <product>", "if (<within>) <over> { <product> <product> }"}},
	{class: "outer", weight: 1, forms: []string{
		"_Pragma(\"unroll\") for (int i = 0; i < 36; i++) sums[i] += in[x + 64 * k + i / 6] * in[y + k + 24 * (i % 6)];",
		"_Pragma(\"unroll\") for (int i = 0; i < 36; i++) sums[i] = sums[i] * 3 + (i == 33 ? sums[2] : in[x + k + i % 2] ^ i);",
	}},
	{class: "matrix", weight: 0.7, forms: []string{ // more sums than registers
		"uint sums[36] = {a, b}; if (<within>) <over> { <outer> } for (int i = 0; i < 36; i++) own[i] = sums[i];",
		"uint sums[36] = {a}; int k = 0; do { <outer> } while (++k < (int)(a % 5)); for (int i = 0; i < 36; i++) own[i] = sums[i] + k;",
		"uint sums[36] = {b}; for (int t = 0; t <= n % 3; t++) { SYNC <over> { <outer> } SYNC } for (int i = 0; i < 36; i++) own[i] = sums[i];",
	}},
	{class: "matrix", weight: 0.5, forms: []string{
		"for (int t = 0; t <= n % 3; t++) { tile[lid] = in[gid + t]; SYNC " +
			"for (int k = 0; k < 2; k++) { u1 += tile[k * get_local_size(0) + get_local_id(0)] * tile[get_local_id(1) + k]; <product> } SYNC }",
		"tile[lid] = b; SYNC if (<within>) u0 += tile[get_local_id(0) * get_local_size(1) + get_local_id(1)]; SYNC",
	}},
}

// matrixPeriod is how many seeds there are to each such program.
const matrixPeriod = 11

func (g *generator) makeMatrixProgram() {
	p := g.program
	p.Launch = Launch{Threads: pick(g, 1, 2)}
	for p.Items() == 0 || p.Items() > maxItems {
		p.Local = [3]uint64{pick[uint64](g, 4, 8, 12, 16, 16, 32), pick[uint64](g, 2, 3, 4, 8, 8, 12), 1}
		p.Global = [3]uint64{p.Local[0] * (1 + g.Uint64N(2)), p.Local[1] * (1 + g.Uint64N(2)), 1}
	}
	p.features = knownGroups | localMemory | barriers | allArrive
	if g.chance(25) {
		p.Local, p.features = [3]uint64{}, allArrive
		p.Global[1] -= g.Uint64N(2)
	}
	p.Offset[1], p.N = pick[uint64](g, 0, 0, 0, 3), uint32(max(p.Items()-g.IntN(40), 1))
	g.disableProductions()
	p.body = &node{}
	for range 1 + g.IntN(2) {
		p.body.add(g.expandStatement("{ <matrix> }", scope{features: p.features | p.kernelAbilities()}))
	}
}
