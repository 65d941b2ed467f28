package kernelgen

// pointerRules make pointers, go through them and compare them. A pointer has eight words behind it.
//
//	<private>, <local>, <global>, <generic>  to words that the work-item owns
//	<owned>                                  any of those
//	<input>, <common>, <constant>            to words of global, local and constant memory that nobody writes
//	<bias>                                   an integer of any sign, below 2^36
//	<length>                                 a count that may lead far out of any object, though not round the address space
var pointerRules = []rule{
	{class: "private", weight: 2, forms: []string{"words", "spare", "(spare + 2)", "held", "(spare + (gid & 3))", "rows[a & 1].cells"}},
	{class: "private", needs: lentIsPrivate, weight: 3, forms: []string{"lent"}},
	{class: "private", weight: 4, forms: []string{
		"(spare + (<u> & 3))", "(&spare[<u> % 5])", "(spare + (<g> & 3))", "(<b> ? <private> : <private>)", "rows[<u> & 1].cells", "pair[<u> & 1]",
	}},
	{class: "private", needs: unions, weight: 0.5, forms: []string{"pun.w", "((private uint *)(ulong)<private>)"}},
	{class: "local", needs: lentIsLocal, weight: 1, forms: []string{"lent"}},
	{class: "local", weight: 1, forms: []string{
		"(shelf + 12 * lid)", "(shelf + 12 * lid + (<u> & 3))", "(shelf + 12 * lid + (<g> & 3))", "(<b> ? <local> : shelf + 12 * lid)",
	}},
	{class: "global", needs: lentIsGlobal, weight: 1, forms: []string{"lent"}},
	{class: "global", weight: 2, forms: []string{
		"own", "shifted", "(out + 56 * TOTAL + 8 * gid)", "(out + 72 * TOTAL - 8 - 8 * gid)", "(own + (<u> & 31))", "(shifted + (<g> & 15))",
		"(<b> ? <global> : own)", "((global uint *)((ulong)own + 4 * (<u> & 7)))",
	}},
	{class: "generic", weight: 1, forms: []string{"((uint *)words)", "roving", "((uint *)own)", "((uint *)(shelf + 12 * lid))"}},
	{class: "generic", needs: hasLent, weight: 1, forms: []string{"((uint *)lent)"}},
	{class: "generic", weight: 3, forms: []string{"((uint *)<private>)", "(<b> ? <generic> : <generic>)", "(<g> & 1 ? <generic> : <generic>)"}},
	{class: "generic", needs: hasOutput, weight: 1, forms: []string{"((uint *)<global>)"}},
	{class: "generic", needs: inKernel | localMemory, weight: 1, forms: []string{"((uint *)<local>)"}},
	{class: "owned", weight: 1, forms: []string{"words", "held", "<private>"}},
	{class: "owned", needs: hasOutput, weight: 0.5, forms: []string{"<global>"}},
	{class: "owned", needs: inKernel | localMemory, weight: 0.5, forms: []string{"<local>"}},
	{class: "owned", needs: genericPointers, weight: 2, forms: []string{"roving", "<generic>"}},
	{class: "input", weight: 1, forms: []string{"in", "(in + gid)", "(in + 3 * gid)", "cursor", "(in + <x> / 2)", "(in + (<g> & 1023))"}},
	{class: "common", weight: 1, forms: []string{"common", "(common + (<u> & 7))", "(common + (<g> & 7))"}},
	{class: "constant", weight: 1, forms: []string{"table", "(table + (<u> & 3))", "(table + (<g> & 3))"}},

	{class: "u", needs: pointers, weight: 2, forms: []string{"<owned>[<u> & 7]", "<owned>[<g> & 7]", "(*<owned>)", "cursor[k0]", "<constant>[<u> & 7]"}},
	{class: "set", needs: pointers, weight: 4, forms: []string{
		"<owned>[<u> & 7] += <u>;", "<owned>[<g> & 7] = <u>;", "*<owned> ^= <u>;", "held = <private>;", "pair[<u> & 1] = <private>;",
		"cursor = in + <x> / 2;", "u1 ^= *cursor + <u>;", "vstore2((uint2)(<u>, <u>), <u> & 3, <owned>);",
		"{ private uint *p = <b> ? &u2 : &u3; *p += <u>; }", "for (private uint *p = <private>, *end = p + (<u> & 7); p < end; p++) *p += u0;",
	}},
	{class: "set", needs: genericPointers, weight: 3, forms: []string{
		"roving = <generic>;", "roving[<u> & 7] += <u>;", "((uchar *)<generic>)[<u> & 31] = <u>;", "{ uint *p = <generic>, *q = <generic>; p[1] = <u>; q[1] += 3; u0 += p[1]; }",
	}},
	{class: "set", needs: genericPointers | mayQuery, weight: 1, forms: []string{
		"{ private uint *p = to_private(<generic>); if (p) p[1] += <u>; }", "{ global uint *p = to_global(<generic>); u2 += p ? p[2] : 5; }",
		"u3 += to_local(<generic>) != 0;",
	}},

	// Pointers that leave their object by any distance, and come back before the access.
	{class: "bias", weight: 1, forms: []string{"1", "(int)a", "(0x7FFFFFF0u + gid)", "(0xFFFFFFF0u + gid)", "(int)(0x7FFFFFF0u + gid)", "(int)<u>", "<u>", "<g>", "((long)(short)<i> << 20)"}},
	{class: "set", needs: pointerComparisons, weight: 3, forms: []string{
		"{ long first = <bias>; u0 += (in - first)[first + <x>]; }", "{ long first = <bias>; u1 += *(in + (first + <x>) - first); }",
		"{ int first = (int)<bias> | 1; u2 += (in + first + <x>)[-first]; }", "{ uint first = <bias>; u3 += (in + <x> - first)[first]; }",
		"{ int first = <bias>; (<owned> - first)[first] += <u>; }", "{ long first = <bias>; (<owned> + first)[(<u> & 7) - first] ^= <u>; }",
		"{ uint first = <g> | 0x7FFFFFF0u; if (first + gid >= first) u0 += element(in - first, first + gid); }",
		"{ uint first = 0x7FFFFFF0u + (<g> & 15); for (uint j = first; j < first + (n & 31); j++) u1 += (in + gid - first)[j]; }",
	}},

	// No length may lead round the end of the address space, where a comparison depends on the object's place.
	{class: "length", weight: 1, forms: []string{"1u", "a", "0x40000000u", "0xFFFFFFFFu", "(1ul << 32)", "<u>", "<g>", "(<l> >> 12)", "((ulong)<g> << 24)", "(<u> & 7)"}},
	{class: "b", needs: pointerComparisons, weight: 5, forms: []string{
		"(in + <x> + <length> > in + 4096)", "(cursor + <length> <= in + n)", "(in + <length> == in + <x>)", "(words + <length> > words + 8)",
		"(spare + (<u> & 3) + <length> < spare + 12)", "(tile + lid + <length> >= tile + ITEMS)", "(table + <length> < table + 12)",
		"((global const char *)cursor + <length> > (global const char *)(in + 4096))", "(<private> == <private>)", "(cursor < in + <x>)",
	}},
	{class: "l", needs: pointerComparisons, weight: 2, forms: []string{"(ulong)(cursor + <length> - in)", "(ulong)(spare + <length> - (spare + (<u> & 3)))"}},
	{class: "set", needs: pointerComparisons, weight: 3, forms: []string{
		"{ global const uint *p = in + <x>; ulong length = <length>; if (p + length < in + 4096) u0 += p[length]; }",
		"{ uint length = <u>; if (own + length < own + 40) own[length]++; }", "{ ulong length = <length>; if (words + length < words + 8) words[length] += <u>; }",
		"{ int count = 0; for (global const uint *p = cursor, *end = p + <length>; p < end && count < 5; p++, count++) u1 += *p; }", "u2 += <b>;",
	}},
}
