// Package kernelgen makes random OpenCL C kernels whose results are fully defined, and shrinks those
// that show a fault.
//
// All variables are declared and set at the start of each function, and every expression is valid
// wherever its type is. So any statement can go, and any expression can become a constant.
package kernelgen

import (
	"fmt"
	"strings"
)

// The kernel is k(const uint *in, uint *out, uint *totals, uint n), with buffers of these lengths.
const (
	InputWords   = 4096
	WordsPerItem = 16
	TotalWords   = 24
)

// Program is a kernel and the range to launch it over.
type Program struct {
	Seed                  uint64
	Global, Local, Offset [3]uint64
	// N is the kernel's last argument, a little below the number of work-items.
	N uint32

	helpers     []helper
	body        *node
	sharesLocal bool
}

type helper struct {
	qualifier string
	body      *node
}

// node is source text in which each $ stands for the next child.
type node struct {
	text     string
	children []*node
	// simplest is the text that may replace the node: nothing for a statement.
	simplest string
}

func (n *node) write(out *strings.Builder) {
	text := n.text
	for _, child := range n.children {
		before, after, _ := strings.Cut(text, "$")
		out.WriteString(before)
		child.write(out)
		text = after
	}
	out.WriteString(text)
}

// Items returns the number of work-items.
func (p *Program) Items() int { return int(p.Global[0] * p.Global[1] * p.Global[2]) }

const prelude = `typedef struct { uint a; float b; ushort c[4]; } Mixed;
typedef struct { uint x, y, z; } Triple;
constant uint table[8] = {3, 141, 59, 26535, 8979, 323846264, 33, 0xFFFFFFFFu};
uint bits(float f) { return isnan(f) ? 1 : as_uint(f); }
#define VARIABLES \
  uint u0 = a, u1 = b, u2 = 7, u3 = gid, g0 = n, words[8] = {1, a, 3, b}; \
  int i0 = gid, i1 = 0, k0 = 0, k1 = 0, k2 = 0; \
  ulong l0 = a; uchar c0 = b; short s0 = a; float f0 = lid, f1 = 0.5f; double d0 = gid; \
  uint4 v0 = (uint4)(a, b, gid, 1); float8 w0 = 1.0f; \
  Mixed mixed = {a, 2.0f, {1, 2}}; Triple triples[2] = {{a, b, 5}}; global const uint *cursor = in + gid;
#define DIGEST \
  (u2 ^ 3 * u3 ^ 5 * (uint)i0 ^ 7 * (uint)i1 ^ (uint)l0 ^ 9 * (uint)(l0 >> 32) ^ 11u * c0 ^ 13u * s0 ^ bits(f0) ^ \
   15 * bits(f1) ^ bits((float)d0) ^ v0.x ^ 17 * v0.y ^ 19 * v0.z ^ 21 * v0.w ^ bits(w0.s0 + w0.s3 * w0.s6) ^ \
   words[1] ^ 23 * words[6] ^ mixed.a ^ 25u * mixed.c[1] ^ triples[1].y ^ g0)
`

const kernelStart = `kernel void k(global const uint *in, global uint *out, global uint *totals, uint n) {
  int x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
  int gid = ((get_global_id(2) - get_global_offset(2)) * get_global_size(1) + y) * get_global_size(0) + x;
`

const localStart = `  int lid = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
  uint group = get_group_id(0) + 5 * get_group_id(1);
  local uint tile[ITEMS], tally[4];
  tile[lid] = gid;
  for (int i = lid; i < 4; i += ITEMS) tally[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
`

// Source returns the program's text.
func (p *Program) Source() string {
	var out strings.Builder
	fmt.Fprintf(&out, "// seed %d: global %v, local %v, offset %v, n %d\n", p.Seed, p.Global, p.Local, p.Offset, p.N)
	fmt.Fprintf(&out, "#define ITEMS %d\n#define TOTAL %d\n%s", p.Local[0]*p.Local[1]*p.Local[2], p.Items(), prelude)
	for i, h := range p.helpers {
		fmt.Fprintf(&out, "%suint helper%d(global const uint *in, uint n, int gid, int lid, uint a, uint b, uint *lent) {\n", h.qualifier, i)
		out.WriteString("  int x = gid, y = 0; uint group = 0;\n  VARIABLES\n")
		h.body.write(&out)
		out.WriteString("  return u0 + 3 * u1 + DIGEST;\n}\n")
	}
	out.WriteString(kernelStart)
	if p.sharesLocal {
		out.WriteString(localStart)
	} else {
		out.WriteString("  int lid = x; uint group = 0;\n")
	}
	out.WriteString("  uint a = in[gid], b = in[gid + 1024];\n  VARIABLES\n")
	p.body.write(&out)
	out.WriteString("  out[gid] = u0;\n  out[TOTAL + gid] = u1;\n  out[2 * TOTAL + gid] = DIGEST;\n}\n")
	return out.String()
}

// Input returns the contents of the buffer "in": small numbers, edge cases and noise.
func (p *Program) Input() []uint32 {
	random := newRandom(^p.Seed)
	words := make([]uint32, InputWords)
	for i := range words {
		words[i] = random.Uint32() >> []int{0, 0, 16, 24, 29, 31}[random.IntN(6)]
		if random.IntN(8) == 0 {
			words[i] = ^words[i]
		}
	}
	return words
}
