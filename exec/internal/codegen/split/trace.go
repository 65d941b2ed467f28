package split

import "github.com/weftcl/weft/internal/ir"

// Run is a number of adjacent lanes of a value.
type Run struct {
	Value      *ir.Value
	First, Len int
}

// maxDepth bounds the moves that Trace looks through, so that a long chain of them stays linear.
const maxDepth = 6

// Trace says where the first lanes of a run of a Concat, Extract, Insert, Shuffle or Splat come from.
// The result is at least one lane long.
func Trace(r Run) Run {
	r = step(r)
	for range maxDepth {
		if op := r.Value.Op; op != ir.OpConcat && op != ir.OpExtract && op != ir.OpShuffle {
			break
		}
		r = step(r)
	}
	return r
}

func step(r Run) Run {
	v := r.Value
	switch lane := int(v.Aux); v.Op {
	case ir.OpSplat:
		return Run{v.Args[0], 0, 1}
	case ir.OpExtract:
		return Run{v.Args[0], r.First + lane, r.Len}
	case ir.OpShuffle:
		return Run{v.Args[0], int(v.Pattern()[r.First]), 1}
	case ir.OpInsert:
		if r.First == lane {
			return Run{v.Args[1], 0, 1}
		}
		if r.First < lane {
			r.Len = min(r.Len, lane-r.First)
		}
		return Run{v.Args[0], r.First, r.Len}
	}
	for _, part := range v.Args {
		r.Value = part
		if r.First < part.Type.Len() {
			break
		}
		r.First -= part.Type.Len()
	}
	r.Len = min(r.Len, r.Value.Type.Len()-r.First)
	return r
}
