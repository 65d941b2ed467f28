package kernelgen

// class lists the forms of one kind of expression. The first leaf is the simplest.
type class struct{ leaves, forms []string }

var classes = map[string]*class{
	// A uint.
	"<u>": {
		[]string{"1u", "u0", "u1", "u2", "u3", "a", "(uint)gid", "(uint)lid", "0u", "31u", "0x80000000u", "0xFFFFFFF0u", "v0.z", "mixed.a", "n"},
		[]string{
			"(<u> + <u>)", "(<u> - <u>)", "(<u> * <u>)", "(<u> ^ <u>)", "(<u> & <u>)", "(<u> | <u>)", "(<u> << <u>)", "(<u> >> <u>)",
			"(<u> / (<u> | 1))", "(<u> % 7)", "(<u> / 100)", "(<u> % (<g> % 200 + 1))", "(uint)((int)<u> >> <u>)", "(uint)((int)<u> / 3)",
			"(<b> ? <u> : <u>)", "(uint)<b>", "(uint)<i>", "(uint)<l>", "<g>", "in[<x>]", "in[<x>]", "words[<u> & 7]", "words[<g> & 7]",
			"table[<u> & 7]", "(uint)mixed.c[<u> & 3]", "triples[<u> & 1].y", "(uint)c0", "(uint)s0", "rotate(<u>, <u>)", "rotate(<u>, 8u)",
			"min(<u>, <u>)", "clz(<u>)", "popcount(<u>)", "mul_hi(<u>, <u>)", "bits(<f>)", "convert_uint_sat(<f>)", "<v>.w", "(uint)(char)<u>",
			"(uint)((global const uchar *)in)[<x>]", "(uint)((global const short *)in)[<x>]", "(i0 >= 3 && i0 < n ? in[i0 - 3] : 0)",
			"((uint)gid >= 5 ? in[(size_t)((uint)gid - 5) * 2] : 0)", "(gid > 0 ? (uint)((long)(INT_MAX - gid + 1) >> 4) : 0)",
			"(uint)((ulong)((uint)gid - 9) >> 20)", "(uint)get_global_id(0)", "(uint)get_local_id(0)", "(uint)get_group_id(0)",
		},
	},
	// A uint that is the same for a whole work-group.
	"<g>": {
		[]string{"3u", "n", "group", "g0", "2u", "64u"},
		[]string{"(<g> + <g>)", "(<g> * <g>)", "(<g> >> 1)", "in[<g> & 4095]", "table[<g> & 7]", "(<g> > <g> ? <g> : 3u)"},
	},
	// An int that is small enough for three levels of these forms not to overflow.
	"<i>": {
		[]string{"1", "gid", "lid", "x", "y", "k0", "k1", "i0", "i1", "(int)n", "-3", "8"},
		[]string{
			"(<i> + <i>)", "(<i> - <i>)", "(<i> * 2)", "(<i> * -3)", "(<i> / 4)", "(<i> >> 5)", "(<i> % 64)", "(<i> & 63)", "(<i> & 64)",
			"(<i> ^ (int)(<g> & 96))", "(<i> & (int)(<g> & 127) - 1)", "(<i> / (int)(<g> % 90 + 1))", "(<i> % (int)(<g> % 90 + 1))",
			"max(<i>, <i>)", "min(<i>, <i>)", "(int)(<u> & 255)", "(<i> * 2 | 1)", "~<i>", "(<b> ? <i> : <i>)",
		},
	},
	// An int index into the input.
	"<x>": {
		[]string{"0", "gid", "(gid + k0)", "(2 * gid + 1)", "(3 * gid)", "(1000 - gid)", "(k0 * 3 + lid)"},
		[]string{"clamp(<i>, 0, 4095)", "(<i> & 4095)", "(int)((uint)<i> % 4093)", "(int)(<u> >> 20)", "(gid + (int)(<g> & 1023))", "clamp(<i>, 2, (int)n + 2)"},
	},
	// A truth value.
	"<b>": {
		[]string{"true", "(gid < n)", "(lid == 0)", "(a & 1)", "(x > 20)"},
		[]string{
			"(<u> < <u>)", "(<u> == <u>)", "(<i> < <i>)", "(<i> >= <i>)", "(<i> != <i>)", "((uint)<i> <= <g>)", "(<g> & 1)", "(<u> & 2)",
			"(<f> < <f>)", "(<d> >= <d>)", "((long)<l> > (long)<l>)", "(<b> && <b>)", "(<b> || <b>)", "!<b>", "any(<v> > <v>)",
		},
	},
	// A ulong.
	"<l>": {
		[]string{"1ul", "l0", "0x123456789ABCul", "get_global_id(0)"},
		[]string{
			"(<l> + <l>)", "(<l> * <l>)", "(<l> ^ <l>)", "(<l> << <u>)", "(ulong)((long)<l> >> <u>)", "(<l> / (<l> | 1))", "(<l> % 1000)",
			"(ulong)<u>", "(ulong)(long)<i>", "upsample(<u>, <u>)", "max(<l>, <l>)", "(<b> ? <l> : <l>)", "as_ulong(<v>.xz)",
			"((global const ulong *)in)[<x> / 2]", "(ulong)convert_long_sat(<d>)",
		},
	},
	"<f>": {
		[]string{"1.0f", "f0", "f1", "-0.25f", "mixed.b", "w0.s5"},
		[]string{
			"(<f> + <f>)", "(<f> * <f> - <f>)", "(<f> / <f>)", "(float)<i>", "(float)<u>", "(float)<d>", "sqrt(<f>)", "fabs(<f>)", "floor(<f>)",
			"fmax(<f>, <f>)", "(<b> ? <f> : <f>)", "dot(<w>.lo, <w>.hi)", "(<b> ? sin(<f>) : 0.0f)", "exp(<f>)",
		},
	},
	"<d>": {
		[]string{"1.0", "d0", "1e-3"},
		[]string{"(<d> * <d> + <d>)", "(<d> - <d>)", "(double)<f>", "(double)<l>", "(double)<i>", "(<b> ? <d> : <d>)", "fmin(<d>, <d>)"},
	},
	// A uint4.
	"<v>": {
		[]string{"((uint4)1)", "v0"},
		[]string{
			"(<v> + <v>)", "(<v> * <u>)", "(<v> >> <v>)", "((uint4)(<u>, <u>, <v>.yx))", "<v>.wzxx", "vload4(<x> / 4, in)", "vload4(gid, in)",
			"select(<v>, <v>, <v>)", "as_uint4(<v> < <v>)", "(<b> ? <v> : <v>)", "convert_uint4(as_uchar4(<u>))", "((uint4)(vload3(gid, in), <u>))",
			"shuffle(<v>, <v>)",
		},
	},
	// A float8.
	"<w>": {
		[]string{"((float8)1.0f)", "w0"},
		[]string{"(<w> * <w> + <w>)", "(<w> - <f>)", "convert_float8(vload8(gid, in) >> 20)", "((float8)(convert_float4(<v>), <w>.even))", "<w>.s76543210", "fmin(<w>, <w>)"},
	},
}

func (g *generator) expression(hole string, depth int) *node {
	c := classes[hole]
	n := &node{simplest: c.leaves[0]}
	if depth == 0 || g.IntN(4) == 0 {
		n.text = g.pick(c.leaves...)
		return n
	}
	for form := g.pickEnabled(c.forms); form != ""; {
		hole, rest := nextHole(form)
		if hole == "" {
			n.text, rest = n.text+form[:1], form[1:]
		} else {
			n.text += "$"
			n.children = append(n.children, g.expression(hole, depth-1))
		}
		form = rest
	}
	return n
}
