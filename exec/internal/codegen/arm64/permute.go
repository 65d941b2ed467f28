package arm64

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/codegen/arm64/a64"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

const registerWords = vectorBytes / backend.WordBytes

// recipe says what each word of a register should be.
type recipe [registerWords]backend.Word

func word(source mir.Value, index int) backend.Word {
	return backend.Word{Source: source, Index: uint32(index)}
}

// shuffle is an instruction with the words that it picks from its arguments laid end to end.
type shuffle struct {
	op    a64.Op
	size  int
	imm   int64
	picks [registerWords]uint32
}

var shuffles = [...]shuffle{
	{a64.DUP, 4, 0, [...]uint32{0, 0, 0, 0}}, {a64.DUP, 4, 1, [...]uint32{1, 1, 1, 1}},
	{a64.DUP, 4, 2, [...]uint32{2, 2, 2, 2}}, {a64.DUP, 4, 3, [...]uint32{3, 3, 3, 3}},
	{a64.REV64, 4, 0, [...]uint32{1, 0, 3, 2}},
	{a64.ZIP1, 4, 0, [...]uint32{0, 4, 1, 5}}, {a64.ZIP2, 4, 0, [...]uint32{2, 6, 3, 7}},
	{a64.ZIP1, 8, 0, [...]uint32{0, 1, 4, 5}}, {a64.ZIP2, 8, 0, [...]uint32{2, 3, 6, 7}},
	{a64.UZP1, 4, 0, [...]uint32{0, 2, 4, 6}}, {a64.UZP2, 4, 0, [...]uint32{1, 3, 5, 7}},
	{a64.TRN1, 4, 0, [...]uint32{0, 4, 2, 6}}, {a64.TRN2, 4, 0, [...]uint32{1, 5, 3, 7}},
	{a64.EXT, 1, 4, [...]uint32{1, 2, 3, 4}}, {a64.EXT, 1, 8, [...]uint32{2, 3, 4, 5}}, {a64.EXT, 1, 12, [...]uint32{3, 4, 5, 6}},
}

// arguments returns the registers from which the shuffle makes r, if it can.
func (sh *shuffle) arguments(r *recipe) (args [2]mir.Value, ok bool) {
	for i, w := range r {
		arg := &args[sh.picks[i]/registerWords]
		if w.Source == mir.None {
			continue
		}
		if w.Index != sh.picks[i]%registerWords || *arg != mir.None && *arg != w.Source {
			return args, false
		}
		*arg = w.Source
	}
	if some := max(args[0], args[1]); slices.Contains(args[:sh.op.Registers()-1], mir.None) {
		args = [...]mir.Value{some, some}
	}
	return args, true
}

// fullest returns the source that has the most words of r in their places, and how many it lacks.
func (r *recipe) fullest() (best mir.Value, missing int) {
	missing = registerWords + 1
	for _, candidate := range r {
		lacks := 0
		for i, w := range r {
			if w.Source != mir.None && w != word(candidate.Source, i) {
				lacks++
			}
		}
		if candidate.Source != mir.None && lacks < missing {
			best, missing = candidate.Source, lacks
		}
	}
	return best, missing
}

func (s *selector) Permute(words []backend.Word) mir.Value {
	var r recipe
	copy(r[:], words)
	s.MergeConstants(r[:])
	start, missing := r.fullest()
	if start == mir.None {
		return s.Zeros()
	} else if missing == 0 {
		return start
	}
	for i := range shuffles {
		if args, ok := shuffles[i].arguments(&r); ok {
			return s.opImm(shuffles[i].op, shuffles[i].size, shuffles[i].imm, args[:]...)
		}
	}
	// Pairs first: the rows of a transposition then share their first steps.
	if index := r[0].Index; !slices.ContainsFunc(r[:], func(w backend.Word) bool { return w.Source == mir.None || w.Index != index }) {
		pair := func(x, y backend.Word) mir.Value {
			return s.op(a64.ZIP1+a64.Op(index/2), split.Narrow, x.Source, y.Source)
		}
		return s.op(a64.ZIP1+a64.Op(index%2), split.Wide, pair(r[0], r[1]), pair(r[2], r[3]))
	}
	return s.insertMissing(&r, start)
}

// insertMissing moves into start the words that it lacks, two at a time where it can.
func (s *selector) insertMissing(r *recipe, start mir.Value) mir.Value {
	result := start
	for i := 0; i < registerWords; i++ {
		switch w, from := r[i], int(r[i].Index); {
		case w.Source == mir.None || w == word(start, i):
		case i%2 == 0 && from%2 == 0 && r[i+1] == word(w.Source, from+1):
			result = s.opImm(a64.INS, split.Wide, a64.Pair(i/2, from/2), w.Source, result)
			i++
		default:
			result = s.opImm(a64.INS, split.Narrow, a64.Pair(i, from), w.Source, result)
		}
	}
	return result
}

// inLane returns a general register with the bits of the lane that holds a scalar, and the lane's size.
func (s *selector) inLane(scalar *ir.Value) (r mir.Value, size int) {
	if scalar.Type.IsBool() {
		return s.Extend(scalar, true), split.Wide
	}
	return s.Reg(scalar), laneSize(scalar.Type)
}

func (s *selector) ToVector(scalar *ir.Value) mir.Value {
	r, size := s.inLane(scalar)
	if out, ok := s.madeBy(r, a64.UMOV, size); ok && out.Imm == 0 {
		return out.Args[0]
	}
	return s.op(a64.FMOV, size, r)
}

func (s *selector) Broadcast(scalar *ir.Value, _ uint8) mir.Value {
	r, size := s.inLane(scalar)
	return s.op(either(scalar.Type.IsFloat(), a64.DUP, a64.DUPR), size, r)
}

func (s *selector) ToScalar(words []backend.Word, t ir.Type) mir.Value {
	if t.IsFloat() {
		return s.Permute(words)
	}
	size := laneSize(t)
	r := s.opImm(a64.UMOV, size, int64(int(words[0].Index)*backend.WordBytes/size), words[0].Source)
	if t.IsBool() {
		return s.opImm(a64.ANDI, 4, 1, r)
	}
	return r
}
