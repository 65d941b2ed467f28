package kernelgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0x57656674)) }

type generator struct {
	*rand.Rand
	program *Program
	budget  int // statements left
	labels  int
	// nests holds the deepest nest of loops in each function so far, with those of its callees.
	nests []int
	// disabled forms are left out of this whole program, so that the others meet more often.
	disabled map[string]bool
}

// scope says what a statement may do where it stands.
type scope struct {
	depth, loops int
	inKernel     bool
	// together is set where all work-items of a group that have not returned arrive alike.
	together bool
	// mayLeaveLoop is set inside a loop that holds no barrier.
	mayLeaveLoop bool
}

// Generate returns the program for a seed.
func Generate(seed uint64) *Program {
	g := &generator{Rand: newRandom(seed), program: &Program{Seed: seed}, disabled: map[string]bool{}}
	p := g.program
	g.chooseRange()
	p.sharesLocal = g.IntN(2) == 0
	for range g.IntN(3) {
		g.budget, g.nests = 1+g.IntN(6), append(g.nests, 0)
		p.helpers = append(p.helpers, helper{g.pick("", "__attribute__((noinline)) "), g.block(scope{})})
	}
	g.budget, g.nests = 3+g.IntN(24), append(g.nests, 0)
	p.body = g.block(scope{inKernel: true, together: p.sharesLocal})
	return p
}

func (g *generator) chooseRange() {
	p := g.program
	for p.Items() == 0 || p.Items() > 512 {
		dims := []int{1, 1, 2, 3}[g.IntN(4)]
		p.Local = [3]uint64{[]uint64{1, 2, 3, 4, 7, 8, 12, 16, 24, 32, 33, 64, 100, 128}[g.IntN(14)], 1, 1}
		p.Global = [3]uint64{p.Local[0] * (1 + g.Uint64N(4)), 1, 1}
		p.Offset = [3]uint64{[]uint64{0, 0, 0, 5, 1<<31 - 40, 1 << 33}[g.IntN(6)]}
		for dim := 1; dim < dims; dim++ {
			p.Local[dim] = []uint64{1, 2, 3, 4, 8, 12}[g.IntN(6)]
			p.Global[dim] = p.Local[dim] * (1 + g.Uint64N(2))
			p.Offset[dim] = g.Uint64N(2) * 3
		}
	}
	p.N = uint32(max(p.Items()-g.IntN(10), 1))
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// pickEnabled is pick among the forms that this program uses; the first always is one.
func (g *generator) pickEnabled(forms []string) string {
	for {
		form := g.pick(forms...)
		off, decided := g.disabled[form]
		if !decided {
			off = form != forms[0] && g.IntN(5) < 2
			g.disabled[form] = off
		}
		if !off {
			return form
		}
	}
}

func (g *generator) block(s scope) *node {
	b := &node{}
	for n := 1 + g.IntN(4); g.budget > 0 && (n > 0 || s.depth == 0); n-- {
		g.budget--
		b.text += "$"
		b.children = append(b.children, g.statement(s))
	}
	return b
}

// In a statement's form, <t> is an expression of the class t, {} a block that work-items may enter
// apart, {=} one that they enter together, and {loop} or {=loop} the body of a loop over the counter K.
var (
	assignments = []string{
		"u0 = <u>;", "u1 += <u>;", "u2 ^= <u>;", "u3 = <u>;", "u0 += <u>;", "i0 = <i> % 4096;", "i1 = <x>;", "l0 = <l>;",
		"c0 += <u>;", "s0 = <u>;", "f0 = <f>;", "f1 += <f>;", "d0 = <d>;", "v0 = <v>;", "v0.zx = <v>.hi;", "v0.y = <u>;",
		"w0 = <w>;", "w0.odd = <w>.lo;", "words[<u> & 7] = <u>;", "words[<g> & 7] += <u>;", "mixed.c[<u> & 3] = <u>;",
		"mixed.a += <u>;", "triples[<u> & 1] = triples[<u> & 1];", "triples[1].y ^= <u>;", "((uchar *)words)[<u> & 31] = <u>;",
		"vstore4(<v>, <u> & 1, words);", "cursor = in + <x> / 2;", "u1 ^= *cursor;",
		"{ global const uint *p = in + <x> / 2; u0 += p[1] + 3 * p[0]; u2 ^= p[2] + 5 * p[4]; u3 += p[3]; }",
		"{ global const ulong *p = (global const ulong *)in + (gid & 127) * 5; l0 += p[1] + 3 * p[2] + 5 * p[0]; }",
		"{ uint j = <u> & 3; u1 += words[j + 1] + 3 * words[j]; }", "u0 += cursor[k0];",
	}
	branches = []string{
		"if (<b>) {}", "if (<b>) {} else {}", "if (<b>) {} else if (<b>) {}",
		"switch (<u> & 3) { case 0: {} case 1: {} break; case 3: {} break; default: {} }",
		"if (<b>) goto L; {} L:;", "if (<b>) { {} if (<b>) goto L; {} } {} L:;",
	}
	loops = []string{
		"for (K = 0; K < (<u> & 7); K++) {loop}", "for (K = 0; K < (<g> & 3); K++) {loop}", "for (K = 0; K < 3; K++) {loop}",
		"for (K = gid; K < (int)n + 40; K += 37 + TOTAL / 4) {loop}", "K = 0; while (K++ < 5 && <b>) {loop}",
		"K = 0; do {loop} while (++K < (<u> & 3));", "for (K = 0; K < 4; K++) { {loop} if (<b>) goto L; } u2++; L:;",
		"{ global const uint *p = in + gid; for (K = 0; K < (<g> & 3); K++, p += 64) { u1 += *p; {loop} } }",
		"for (K = 0; K < (<g> & 31) + 9; K++) { u1 += in[(K & 7) * (int)(n & 255) + x]; {loop} }",
		"for (K = 0; K < (int)(n & 3) + 33; K++) w0 += convert_float8(vload8(K * (int)(n & 3) + x % 256, in) >> 24);",
		"for (K = -2; K < 70; K++) { u1 += in[gid * (int)(n & 3) + K + 2]; u3 = max(u3, (uint)K ^ in[K + x * 5 + 9]); }",
		"for (uint j = a & 3, end = <u> & 63; j < end; j++) l0 ^= ((global const ushort *)in)[gid * (n & 7) + j];",
		"for (K = 1; K < 40; K *= 2) { u2 += (uint)lid % (2 * K) + gid / K; {loop} }", "for (K = 64; K > 3; K /= 2) { u2 ^= gid % K; {loop} }",
		"K = 0; if (<b> && n % 4 == 0) goto L; for (; K < 2; K++) { u3 += 3; L: {loop} }",
	}
	loopExits     = []string{"if (<b>) break;", "if (<b>) continue;"}
	helperEffects = []string{"lent[<u> & 7] += <u>;", "u0 += lent[<g> & 7];", "if (<b>) return <u>;"}
	kernelEffects = []string{
		"out[(3 + <g> % 4) * TOTAL + gid] += <u>;", "if (<b>) return;", "out[7 * TOTAL + (TOTAL - 1 - gid)] ^= <u>;",
		"out[4 * TOTAL + gid]++; u0 += in[x == 3 ? gid : gid + 1] + in[min(gid + 2, (int)n)];", "u2 += in[x * (int)(n & 7) + y];",
		"{ global uchar *own = (global uchar *)(out + 8 * TOTAL) + 16 * gid; for (int j = 0, end = <u> % 17; j < end; j++) own[j] += j; }",
		"vstore4(<v>, gid, out + 8 * TOTAL);", "out[8 * TOTAL + 4 * gid + (<u> & 3)] += <u>;",
		"((global uchar *)(out + 12 * TOTAL))[gid] = <u>;", "((global ushort *)(out + 13 * TOTAL))[2 * gid + 1] = <u>;",
		"((global ulong *)(out + 14 * TOTAL))[gid] += <l>;", "atomic_add(totals + (<u> & 7), <u>);",
		"atomic_add(totals + (<g> & 7), <g>);", "atomic_min((global int *)totals + 17, <u>);", "atomic_max(totals + 8 + (<g> & 7), <u>);", "atomic_xor(totals + 16, <u>);",
		"u0 += atomic_cmpxchg(out + 3 * TOTAL + gid, <u> & 1, <u>);", "if (gid >= n) return;",
		"{ uint add = <u>, old; volatile global uint *p = totals + (<u> & 7); do old = *p; while (atomic_cmpxchg(p, old, old + add) != old); }",
		"for (uint old = <u> & 1, most = <u>, seen; old < most; old = seen, u1++) if ((seen = atomic_cmpxchg(out + 3 * TOTAL + gid, old, most)) == old) { u2 += seen; break; }",
	}
	localEffects = []string{"atomic_add(tally + (<u> & 3), <u>);", "u1 += atomic_xchg(tile + lid, <u>);", "tile[lid] += <u>;"}
	groupSteps   = []string{
		"SYNC if (lid < (<g> & 63)) {} SYNC", "SYNC if (get_local_id(0) == (<g> & 3)) {} SYNC", "SYNC if (lid <= (int)<g> && <b>) {} SYNC",
		"SYNC u0 += tile[<u> % ITEMS]; SYNC", "tile[lid] = <u>; SYNC u1 ^= tile[ITEMS - 1 - lid]; SYNC",
		"SYNC u2 += lid >= (int)(<g> & 15) + 16 ? tile[lid - 16] : tally[<g> & 3]; SYNC", "SYNC", "g0 = <g>;",
		"for (K = ITEMS / 2; K > 0; K /= 4) { SYNC if (lid < K) tile[lid] += tile[lid + K]; } SYNC u3 += tile[0]; SYNC",
		"if (<g> & 1) {=} else {=}", "if (<g> & 1) SYNC u0 += <u>; if (<g> & 2) SYNC u1 ^= <u>; if (<g> & 1) SYNC", "if ((<g> + (in[gid + 1024] + gid < gid) - (b + gid < gid)) & 1) {=}", "if ((<g> + (x < 0)) & 1) {=}",
		"for (K = 0; K < (<g> & 3); K++) {=loop}",
		"{ global const uint *p = in + gid; for (K = 0; K < (<g> & 3); K++, p += 64) { u1 += *p; SYNC p += n & 7; u2 += *p; {=loop} } }",
	}
)

const (
	maxDepth = 4
	maxLoops = 3
)

func (g *generator) statement(s scope) *node {
	kinds := [][]string{assignments, assignments, assignments, helperEffects}
	if s.inKernel {
		kinds[3] = kernelEffects
		if g.program.sharesLocal {
			kinds = append(kinds, localEffects)
		}
	}
	if s.mayLeaveLoop {
		kinds = append(kinds, loopExits)
	}
	if s.depth < maxDepth && s.loops < maxLoops {
		kinds = append(kinds, branches, branches, loops)
		if s.together {
			kinds = append(kinds, groupSteps, groupSteps)
		}
	}
	form := g.pickEnabled(kinds[g.IntN(len(kinds))])
	nest := s.loops
	if slices.Contains(loops, form) {
		nest++
	}
	if helpers := len(g.program.helpers); helpers > 0 && g.IntN(8) == 0 && (s.inKernel || s.loops == 0) {
		if callee := g.IntN(helpers); s.loops+g.nests[callee] <= maxLoops { // or a program could take minutes
			form, nest = fmt.Sprintf("u1 += helper%d(in, n, gid, lid, <u>, <u>, words);", callee), s.loops+g.nests[callee]
		}
	}
	deepest := &g.nests[len(g.nests)-1]
	*deepest = max(*deepest, nest)
	return g.expandStatement(form, s)
}

func (g *generator) expandStatement(form string, s scope) *node {
	g.labels++
	label := fmt.Sprint("label", g.labels)
	form = strings.NewReplacer(
		"SYNC", "barrier(CLK_LOCAL_MEM_FENCE);", "K", fmt.Sprint("k", s.loops), "goto L", "goto "+label, "L:", label+":",
	).Replace(form)
	indent := strings.Repeat("  ", s.depth+1)
	n := &node{text: indent}
	for form != "" {
		hole, rest := nextHole(form)
		switch hole {
		case "":
			n.text, rest = n.text+form[:1], form[1:]
		case "{}", "{=}", "{loop}", "{=loop}":
			n.text += "{\n$" + indent + "}"
			n.children = append(n.children, g.block(s.inside(hole)))
		default:
			n.text += "$"
			n.children = append(n.children, g.expression(hole, 1+g.IntN(3)))
		}
		form = rest
	}
	n.text += "\n"
	return n
}

func (s scope) inside(hole string) scope {
	s.depth++
	s.together = strings.HasPrefix(hole, "{=")
	if strings.HasSuffix(hole, "loop}") {
		s.loops++
		s.mayLeaveLoop = !s.together
	}
	return s
}

// nextHole returns the placeholder with which form starts, if any, and what follows it.
func nextHole(form string) (hole, rest string) {
	if len(form) >= 3 && classes[form[:3]] != nil {
		return form[:3], form[3:]
	}
	for _, hole := range []string{"{}", "{=}", "{loop}", "{=loop}"} {
		if rest, found := strings.CutPrefix(form, hole); found {
			return hole, rest
		}
	}
	return "", form
}
