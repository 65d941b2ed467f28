package kernelgen

// privateRules use private memory as interpreters, string rules, searches, ciphers and dynamic programming do. Each
// form declares its own variable, so that its layout is not spoilt by the pointers of other topics.
//
//	<edit>   a statement on the union s, of 24 bytes, whose text has the length len
//	<opcode> a statement on the machine m
//	<push>   a statement that pushes on the stack of Frames
//	<entry>  the new value of row[j], given row[j - 1] and row[j]
var privateRules = []rule{
	{class: "edit", weight: 1, forms: []string{"s.b[len % 24] = 7;"}},
	{class: "edit", weight: 8, forms: []string{
		"for (int i = 0; i < len; i++) s.b[i] += <u>;", "for (int i = 0, j = len - 1; i < j; i++, j--) { uchar c = s.b[i]; s.b[i] = s.b[j]; s.b[j] = c; }",
		"for (int i = len; i > 0; i--) s.b[i] = s.b[i - 1];", "if (<b>) s.h[<u> % 12] ^= <u>;", "s.l[<u> % 3] += <l>;", "u2 += s.h[<g> % 12] + s.b[len];",
		"vstore4(as_uchar4(<u>), 0, s.b + <u> % 20);", "u3 ^= as_uint(vload2(0, s.h + <u> % 11));", "*(<b> ? s.b + len : s.b + 3) = <u>;",
		"{ private uchar *p = s.b; for (int i = 0; i < len; i += 1 + (*p & 1)) { *p ^= i; p += 1 + (i & 1) * (i < 9); } }",
		"__builtin_memcpy(s.w + (<u> & 1), s.w + 3, 8);", "__builtin_memcpy(s.b + (<u> & 3), s.b + 12, 5);", "if (<b>) { <edit> } else { <edit> }",
	}},
	{class: "opcode", weight: 1, forms: []string{"m.flag = !m.flag;"}},
	{class: "opcode", weight: 12, forms: []string{
		"*to = <u>;", "*to += m.r[<u> & 7];", "m.flag = <b>;", "if (m.flag) m.r[3] = <u>;", "m.stack[m.top++ & 3] = <u>;", "*to = m.stack[--m.top & 3];",
		"u2 += *to / (m.r[1] | 1);", "u3 = u3 * 3 + m.r[<g> & 7];", "m.r[(m.top & 3) + 2] ^= 5;", "if (<b>) continue; u2++;", "u2 += *to;", "u3 ^= *to; *to = <u>;",
		"m.r[<u> & 7] = *to;", "if (a % 16 < 8) u2 += m.r[a % 16]; else if (b & 1) u3 += m.r[a % 16 - 8];", "m.wide += <l>;",
	}},
	{class: "push", weight: 1, forms: []string{"stack[top++] = e;"}},
	{class: "push", weight: 4, forms: []string{
		"if (<b>) stack[top++] = (Frame){e.at + <u>, e.node * 2, e.cost + 1};", "if (<b>) { e.node += <u>; stack[top++] = e; }",
		"stack[top].cost = e.node; stack[top].at = e.at.wzyx; stack[top].node = <u>; stack[top++].cost = e.cost;",
	}},
	{class: "entry", weight: 1, forms: []string{"row[j - 1] + 1"}},
	{class: "entry", weight: 4, forms: []string{"min(row[j - 1] + 1, row[j] + (<u> & 3))", "row[j] - 3 * row[j - 1]", "(<b> ? row[j - 1] : row[j]) + j"}},

	{class: statement, needs: privateMemory, weight: 4, forms: []string{
		"{ union { uchar b[24]; ushort h[12]; uint w[6]; ulong l[3]; } s = {.w = {a, b, gid}}; int len = <u> % 13; <edit> <edit> <edit> u1 += SUM4(s.w) ^ s.w[4] * s.w[5]; }",
		"{ uchar text[19] = {a, b}; for (int i = 0; i < a % 19; i++) text[<u> % 19] += i; u1 += text[b % 19] + SUM8(text + 11); }",
	}},
	{class: statement, needs: privateMemory, weight: 3, forms: []string{
		"{ struct { uint r[8], stack[4]; int top, flag; ulong wide; } m = {{a, b, gid}}; for (int pc = 0; pc < (int)(n & 7); pc++) { private uint *to = m.r + (<u> & 7); " +
			"switch ((<u> + pc) % 7) { case 0: <opcode> break; case 1: <opcode> case 2: <opcode> break; case 3: <opcode> break; case 5: <opcode> break; " +
			"default: <opcode> } u3 += pc; } u1 += SUM8(m.r) + SUM4(m.stack) + m.top + m.flag + fold(m.wide); }",
	}},
	{class: statement, needs: privateMemory, weight: 2, forms: []string{
		"{ typedef struct { uint4 at; uint node; float cost; } Frame; Frame stack[12]; int top = 1; stack[0] = (Frame){a, b, 0}; " +
			"for (int fuel = a % 9; top && fuel; fuel--) { Frame e = stack[--top]; u1 = u1 * 3 + SUM4(e.at) + e.node; <push> <push> } }",
	}},
	{class: statement, needs: privateMemory, weight: 1, forms: []string{ // records of mixed fields, to be gathered
		"{ global const uchar *p = (global const uchar *)in + <x>; u1 += p[3] + 3 * p[1] + 5 * p[2] + 7 * p[0] + p[5] * p[4] + (char)p[6]; }",
		"if (<b>) { global const Mixed *p = (global const Mixed *)in + <x> / 4; u1 += p->c[1] + bits(p->b) + p->a * p->c[0] + p->c[2]; }",
		"if (<b>) { global const uint *p = in + <x> / 2; uint3 s = vload3(1, p) * vload3(0, p) + vload3(2, p); u1 += s.x + 3 * s.y + 5 * s.z; }",
	}},
	{class: statement, needs: privateMemory, weight: 1, forms: []string{
		"{ uint box[64], l = a, r = b; for (int i = 0; i < 64; i++) box[i] = i * gid + n; for (int i = 0; i < 40; i++) { " +
			"r ^= box[l & 63] + box[l >> 26]; l ^= box[r & 63] - box[r >> 26]; box[i] = l; } u1 += l ^ r; }",
	}},
	{class: statement, needs: privateMemory, weight: 3, forms: []string{
		"{ uint row[40]; for (int j = 0; j < 40; j++) row[j] = j ^ a; for (int j = 1; j < <few>; j++) row[j] = <entry>; u1 += row[b % 40] + row[n % 40]; }",
		"{ global uint *row = own; for (int j = 2; j <= <few>; j++) row[j] = <entry> + row[j - 2] + ((global const uint2 *)in)[j].y; }",
		"{ global uint *row = own; for (int j = 1; j <= <few>; j++) { row[j] = <entry>; <set> } }",
		"{ global uint *row = own; for (long j = 1; j < <few>; j++) { if (<b>) row[j] = <entry>; shifted[j] += row[j - 1]; } }",
		"{ global uint *row = own + 1; for (int j = <few>; j > 0; j--) row[j - 1] = <entry>; }",
		"{ local uint *row = shelf + 12 * lid; for (int j = 1; j < a % 12; j++) row[j] = <entry>; }",
	}},
}
