package amd64

import (
	"math/bits"
	"slices"

	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
)

const (
	wordBytes  = backend.WordBytes
	blockWords = xmmBytes / wordBytes
	maxWords   = zmmBytes / wordBytes
)

func word(source mir.Value, index uint32) backend.Word {
	return backend.Word{Source: source, Index: index}
}

// wordsAt is like WordsOf, for the given words of one register.
func (s *selector) wordsAt(x mir.Value, indexes ...uint32) []backend.Word {
	s.words = s.words[:0]
	for _, index := range indexes {
		s.words = append(s.words, word(x, index))
	}
	return s.words
}

// recipe says what each word of a register should be.
type recipe [maxWords]backend.Word

// size returns the smallest size of instruction that can reach all the words.
func (r *recipe) size() uint8 {
	last := 0
	for i, w := range r {
		if w.Source != mir.None {
			last = max(last, i, int(w.Index))
		}
	}
	return backend.VectorSize((last + 1) * wordBytes)
}

// only returns the recipe for the words that come from source.
func (r recipe) only(source mir.Value) (part recipe, places int) {
	for i, w := range r {
		if w.Source == source {
			part[i], places = w, places|1<<i
		}
	}
	return part, places
}

// matches reports whether every word that matters is what want says.
func (r *recipe) matches(want func(i uint32) backend.Word) bool {
	for i, w := range r {
		if w.Source != mir.None && w != want(uint32(i)) {
			return false
		}
	}
	return true
}

// inBlocks returns the immediate that picks the words, if each block takes the same ones from itself.
func (r *recipe) inBlocks() (imm int, ok bool) {
	seen := 0
	for i, w := range r {
		shift, index := 2*(i%blockWords), int(w.Index%blockWords)
		switch {
		case w.Source == mir.None:
		case int(w.Index/blockWords) != i/blockWords || seen>>shift&1 != 0 && imm>>shift&3 != index:
			return 0, false
		default:
			imm, seen = imm|index<<shift, seen|1<<shift
		}
	}
	return imm, true
}

// inGroups returns which aligned group of n words each such group is, if they all stay together.
func (r *recipe) inGroups(n uint32) (groups recipe, ok bool) {
	for i, w := range r {
		if w.Source == mir.None {
			continue
		}
		group, want := &groups[uint32(i)/n], word(w.Source, w.Index/n)
		if w.Index%n != uint32(i)%n || group.Source != mir.None && *group != want {
			return groups, false
		}
		*group = want
	}
	return groups, true
}

func (s *selector) Permute(words []backend.Word) mir.Value {
	var r recipe
	copy(r[:], words)
	s.MergeConstants(r[:])
	return s.follow(r)
}

func (s *selector) follow(r recipe) mir.Value {
	sources := make([]mir.Value, 0, maxWords)
	inFirstBlocks, inPlace := true, true
	for i, w := range r {
		if w.Source == mir.None {
			continue
		}
		if !slices.Contains(sources, w.Source) {
			sources = append(sources, w.Source)
		}
		inFirstBlocks, inPlace = inFirstBlocks && w.Index < blockWords, inPlace && int(w.Index) == i
	}
	switch {
	case len(sources) == 0:
		return s.Zeros()
	case len(sources) == 1 && inPlace:
		return s.piece(sources[0], 0, int(r.size()))
	case len(sources) == 1:
		return s.shuffleOne(&r, sources[0])
	case len(sources) == 2 && !inPlace:
		if result := s.shuffleTwo(&r, sources[0], sources[1]); result != mir.None {
			return result
		}
	}
	switch size := r.size(); {
	case size == xmmBytes || len(sources) == 2:
	case inFirstBlocks:
		var low, high recipe
		copy(low[:], r[:size/2/wordBytes])
		copy(high[:], r[size/2/wordBytes:])
		return s.join(s.follow(low), s.follow(high), size)
	case s.evex:
		s.settle(&r, sources[:len(sources)/2])
		s.settle(&r, sources[len(sources)/2:])
		return s.follow(r)
	}
	if !inPlace && !inFirstBlocks {
		if result := s.blendFirst(r); result != mir.None {
			return result
		}
	}
	return s.blendLast(&r, sources)
}

// settle moves the words of several sources into one register, each to its place, and has r take them from there.
func (s *selector) settle(r *recipe, sources []mir.Value) {
	if len(sources) == 1 {
		return
	}
	var part recipe
	for i, w := range r {
		if slices.Contains(sources, w.Source) {
			part[i] = w
		}
	}
	settled := s.follow(part)
	for i, w := range part {
		if w.Source != mir.None {
			r[i] = word(settled, uint32(i))
		}
	}
}

func (s *selector) shuffleOne(r *recipe, x mir.Value) mir.Value {
	size := r.size()
	for n, op := range [...]x86.Op{x86.VBROADCASTSS, x86.VPBROADCASTQ} {
		at, ok := s.wordInMemory(r[0], (n+1)*wordBytes)
		if ok && r.matches(func(i uint32) backend.Word { return word(x, r[0].Index+i&uint32(n)) }) {
			return s.opAt(op, size, at, 0, mir.Memory)
		}
	}
	if imm, ok := r.inBlocks(); ok {
		return s.opImm(x86.VPSHUFD, size, imm, x)
	}
	for n := uint32(blockWords); n < uint32(size/wordBytes); n *= 2 {
		if pieces, ok := r.inGroups(n); ok && pieces == (recipe{pieces[0]}) {
			return s.piece(x, int(pieces[0].Index), int(n*wordBytes))
		}
	}
	switch {
	case r.matches(func(uint32) backend.Word { return word(x, 0) }):
		return s.op(x86.VBROADCASTSS, size, x)
	case r.matches(func(i uint32) backend.Word { return word(x, i%2) }):
		return s.op(x86.VPBROADCASTQ, size, x)
	}
	switch quarters, ok := r.inGroups(uint32(size / 4 / wordBytes)); {
	case ok && size == ymmBytes:
		return s.opImm(x86.VPERMQ, size, quarters.fourIndexes(), x)
	case ok:
		return s.opImm(x86.VSHUFF32X4, size, quarters.fourIndexes(), x, x)
	}
	return s.op(x86.VPERMPS, size, s.indexes(r, x), x)
}

func (r *recipe) fourIndexes() int {
	return int(r[0].Index | r[1].Index<<2 | r[2].Index<<4 | r[3].Index<<6)
}

// indexes returns the place of each word in x followed by the other source, if there is one.
func (s *selector) indexes(r *recipe, x mir.Value) mir.Value {
	var indexes mir.Literal
	second := r.size() / wordBytes
	for i, w := range r {
		indexes[i*wordBytes] = byte(w.Index)
		if w.Source != x {
			indexes[i*wordBytes] += second
		}
	}
	return s.Literal(indexes)
}

// shuffleTwo returns None unless one or two instructions fit.
func (s *selector) shuffleTwo(r *recipe, x, y mir.Value) mir.Value {
	size := r.size()
	for high, op := range [...]x86.Op{x86.VUNPCKLPS, x86.VUNPCKHPS} {
		if r.matches(func(i uint32) backend.Word {
			return word([...]mir.Value{x, y}[i%2], i&^(blockWords-1)+uint32(2*high)+i/2%2)
		}) {
			return s.op(op, size, x, y)
		}
	}
	switch halves, ok := r.inGroups(uint32(size / 2 / wordBytes)); {
	case !ok || size == xmmBytes:
	case halves[0].Index == 0 && halves[1].Index == 0:
		return s.join(x, y, size)
	case !s.evex:
		return s.opImm(x86.VPERM2F128, ymmBytes, int(halves[0].Index|(2+halves[1].Index)<<4), x, y)
	}
	_, fromY := r.only(y)
	switch result := s.shufflePairs(r, x, y); {
	case result != mir.None, size == xmmBytes && (!s.evex || bits.OnesCount(uint(fromY)) == 1):
		return result
	case s.evex:
		return s.permuteTwo(r, x, y)
	}
	crossed := recipe{r[0], r[1], r[4], r[5], r[2], r[3], r[6], r[7]}
	if result := s.shufflePairs(&crossed, x, y); result != mir.None {
		return s.opImm(x86.VPERMQ, ymmBytes, 0b11_01_10_00, result)
	}
	return mir.None
}

// permuteTwo takes any words of two registers with one instruction of AVX-512.
func (s *selector) permuteTwo(r *recipe, x, y mir.Value) mir.Value {
	size := r.size()
	n, shift := uint32(size/wordBytes), r[0].Index
	if r.matches(func(i uint32) backend.Word { return word([...]mir.Value{x, y}[(i+shift)/n%2], (i+shift)%n) }) {
		return s.opImm(x86.VALIGND, size, int(shift), y, x)
	}
	blocks, ok := r.inGroups(blockWords)
	if ok && size == zmmBytes && blocks.matches(func(i uint32) backend.Word { return word([...]mir.Value{x, y}[i/2%2], blocks[i].Index) }) {
		return s.opImm(x86.VSHUFF32X4, size, blocks.fourIndexes(), x, y)
	}
	return s.op(x86.VPERMT2PS, size, x, s.indexes(r, x), y)
}

// shufflePairs fills each block with two words of x and two of y, if that is what r wants.
func (s *selector) shufflePairs(r *recipe, x, y mir.Value) mir.Value {
	imm, ok := r.inBlocks()
	if !ok || !r.matches(func(i uint32) backend.Word { return word([...]mir.Value{x, y}[i/2%2], r[i].Index) }) {
		return mir.None
	}
	return s.opImm(x86.VSHUFPS, r.size(), imm, x, y)
}

// blendFirst merges the sources and then moves the words, if no two are at the same place in theirs.
func (s *selector) blendFirst(r recipe) mir.Value {
	var merged recipe
	for _, w := range r {
		if w.Source == mir.None {
			continue
		}
		if merged[w.Index].Source != mir.None && merged[w.Index] != w {
			return mir.None
		}
		merged[w.Index] = w
	}
	x := s.follow(merged)
	for i := range r {
		if r[i].Source != mir.None {
			r[i].Source = x
		}
	}
	return s.follow(r)
}

// blendLast moves the words of each source into place, and merges the results.
func (s *selector) blendLast(r *recipe, sources []mir.Value) mir.Value {
	result, size := mir.None, r.size()
	for _, source := range sources {
		part, places := r.only(source)
		place := slices.IndexFunc(part[:], func(w backend.Word) bool { return w.Source == source })
		switch index := int(part[place].Index); {
		case result == mir.None:
			result = s.follow(part)
		case size == xmmBytes && places == 1<<place && index != place:
			result = s.opImm(x86.VINSERTPS, size, index<<6|place<<4, result, source)
		default:
			result = s.blendWords(places, result, s.follow(part), size)
		}
	}
	return result
}

// blendWords returns x with the words of y in some places.
func (s *selector) blendWords(places int, x, y mir.Value, size uint8) mir.Value {
	if s.evex {
		return s.blendByOpmask(s.opmask(places), y, x, wordBytes, size)
	}
	return s.opImm(x86.VBLENDPS, size, places&0xff, x, y)
}
