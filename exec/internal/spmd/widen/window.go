package widen

import (
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/ir"
)

// Windows. The lanes of a butterfly or a rotation are out of order, but each register of them stays within two registers
// of memory. The access tests that, and then moves whole registers and shuffles their words:
//
//	x[i ^ k]      =>      start = index[0] & -16
//	                      if (all(index - start < 32)) pick from x[start .. start + 32); else gather
//
// An element of 64 bits counts as two words. Stores are in windowstore.go.

const (
	wordBytes       = 4
	windowRegisters = 2
	pageBytes       = 4096 // the least on any system
)

// windows is the memory around each register of an access's lanes. Accesses with one index share them.
type windows struct {
	starts []*ir.Value // the index at which each begins
	places *ir.Value   // of all lanes, in elements from there
	words  []*ir.Value // likewise for the words of each register
}

// windowsKey holds for one block of the source, in which earlier code dominates later.
type windowsKey struct {
	block *ir.Block
	index *ir.Value
	scale int64
	// aligned is the source's pointer, if windows are aligned in memory, so that a load finds each as a store left it.
	aligned *ir.Value
}

// fitsWindows reports whether the lanes of an access are likely to keep together, and fill registers with words.
func (w *widener) fitsWindows(v *ir.Value, a laneAddress) bool {
	t := v.DataType()
	inWords := !t.IsVector() && !t.IsPtr() && t.Size() >= wordBytes && a.scale == int64(t.Size())
	isPlain := v.Flags&ir.Volatile == 0 || v.Args[0].Type.Space == ir.SpaceLocal
	likely := w.k.Program.Likely[v]
	keepsTogether := likely.Order >= shape.Rotated && !likely.IsSparse()
	return keepsTogether && inWords && isPlain && w.width >= w.lanesPerRegister(a)
}

func (w *widener) lanesPerRegister(a laneAddress) int { return w.k.Target.VectorBytes / int(a.scale) }

func (w *widener) mayLoadWindows(v *ir.Value, a laneAddress) bool {
	return w.k.Target.PicksWords && w.fitsWindows(v, a)
}

// windowsOf starts each window at a whole number of registers, where a butterfly's or a ring's would.
func (w *widener) windowsOf(v *ir.Value, a laneAddress) *windows {
	order := w.k.Program.Likely[v].Order
	key, lanes := windowsKey{block: w.block, index: a.index, scale: a.scale}, w.lanesPerRegister(a)
	if order == shape.Permuted && a.base.Type.Space == ir.SpaceLocal {
		key.aligned = v.Args[0]
	}
	if w.windows[key] != nil {
		return w.windows[key]
	}
	lowest := w.rearranged(a.index, w.width, func(i int) int { return i &^ (lanes - 1) })
	if order == shape.Rotated {
		lowest = w.out.Binary(ir.OpSMin, lowest, w.rearranged(a.index, w.width, func(i int) int { return i | (lanes - 1) }))
	}
	t := lowest.Type
	if w.mask != nil || !isInBounds(v.Args[0]) { // near the extremes, a difference could wrap into the window
		lowest = w.out.BinaryInt(ir.OpSMax, w.out.BinaryInt(ir.OpSMin, lowest, t.MaxSigned()-pageBytes), t.MinSigned()+pageBytes)
	}
	aligned := lowest
	if key.aligned != nil {
		elements := w.out.BinaryInt(ir.OpUDiv, w.out.Emit(ir.OpPtrToInt, ir.I64, a.base), a.scale)
		aligned = w.out.Binary(ir.OpAdd, lowest, w.out.Splat(w.out.Resize(ir.OpZExt, t.Elem(), elements), w.width))
	}
	starts := w.out.Binary(ir.OpSub, lowest, w.out.BinaryInt(ir.OpAnd, aligned, int64(lanes-1)))
	found := &windows{places: w.out.Binary(ir.OpSub, a.index, starts)}
	for first := 0; first < w.width; first += lanes {
		found.starts = append(found.starts, w.out.Extract(starts, first, 1))
		found.words = append(found.words, w.wordPlaces(w.out.Extract(found.places, first, lanes)))
	}
	if w.windows == nil {
		w.windows = map[windowsKey]*windows{}
	}
	w.windows[key] = found
	return found
}

// outside returns the lanes that lie beyond so many registers of their window.
func (w *widener) outside(all *windows, registers int) *ir.Value {
	length := registers * w.width / len(all.starts)
	return w.out.Binary(ir.OpULe, w.out.ConstInt(all.places.Type, int64(length)), all.places)
}

func (w *widener) loadWindows(v *ir.Value, a laneAddress) *ir.Value {
	w.k.Remark(v.Pos, "load tests whether its lanes are a permutation")
	all, other, join := w.windowsOf(v, a), w.coldBlock(), w.out.AddBlock()
	bytes, lanes := windowRegisters*w.k.Target.VectorBytes, w.lanesPerRegister(a)
	w.leaveIfAny(w.within(w.outside(all, windowRegisters)), other)
	parts := make([]*ir.Value, len(all.starts))
	for i, index := range all.starts {
		start := w.out.PtrAdd(a.base, index, a.scale)
		w.requireActive(i*lanes, lanes, other)
		w.requireOnePage(start, bytes, other)
		parts[i] = w.out.Bitcast(v.Type.Vector(lanes), w.lookUp(start, bytes, all.words[i], w.activeWords(i*lanes, lanes)))
	}
	picked := w.out.Concat(parts...)
	w.out.Jump(join)
	w.out.Block = other
	gathered := like(v, w.gather(a, v.Type))
	w.out.Enter(join)
	return join.NewPhi(picked.Type, picked, gathered)
}

// requireActive leaves unless one of some lanes is on, so that their window is sure to touch an object.
func (w *widener) requireActive(first, lanes int, other *ir.Block) {
	if w.mask != nil {
		w.out.LeaveUnless(w.out.Emit(ir.OpAny, ir.Bool, w.out.Extract(w.mask, first, lanes)), other)
	}
}

// requireOnePage leaves unless all of such a window can be read. The arena has slack for that.
func (w *widener) requireOnePage(start *ir.Value, bytes int, other *ir.Block) {
	if start.Type.Space != ir.SpaceLocal {
		inPage := w.out.BinaryInt(ir.OpAnd, w.out.Emit(ir.OpPtrToInt, ir.I64, start), pageBytes-1)
		w.out.LeaveUnless(w.out.BinaryInt(ir.OpULe, inPage, int64(pageBytes-bytes)), other)
	}
}

// lookUp gathers words from a table that may be read whole.
func (w *widener) lookUp(table *ir.Value, bytes int, places, mask *ir.Value) *ir.Value {
	words := w.out.EmitAux(ir.OpGather, places.Type, wordBytes, table, places, mask)
	words.Sym = ir.TableBytes(bytes)
	return words
}

func (w *widener) wordsType() ir.Type { return ir.I32.Vector(w.k.Target.Lanes()) }

// wordPlaces takes the places of a register's lanes, and returns those of its words.
func (w *widener) wordPlaces(places *ir.Value) *ir.Value {
	places = w.out.Resize(ir.OpZExt, ir.I32.Like(places.Type), places)
	if places.Type == w.wordsType() {
		return places
	}
	pairs := w.twice(w.out.BinaryInt(ir.OpShl, places, 1))
	return w.out.Binary(ir.OpOr, pairs, repeat(w.out, Ramp(w.out, ir.I32, 1, 2), places.Type.Len()))
}

// activeWords returns the mask for the words of a register's lanes.
func (w *widener) activeWords(first, lanes int) *ir.Value {
	switch {
	case w.mask == nil:
		return w.out.Const(ir.Bool.Like(w.wordsType()), 1)
	case lanes == w.k.Target.Lanes():
		return w.out.Extract(w.mask, first, lanes)
	}
	return w.out.BinaryInt(ir.OpSLt, w.twice(w.out.Emit(ir.OpSExt, ir.I32.Vector(lanes), w.out.Extract(w.mask, first, lanes))), 0)
}

// twice repeats each lane beside itself.
func (w *widener) twice(x *ir.Value) *ir.Value {
	return w.rearranged(x, 2*x.Type.Len(), func(i int) int { return i / 2 })
}

// rearranged returns so many lanes, each from the lane of x that the function names.
func (w *widener) rearranged(x *ir.Value, lanes int, source func(lane int) int) *ir.Value {
	pattern := make(ir.Pattern, lanes)
	for i := range pattern {
		pattern[i] = uint16(source(i))
	}
	return w.out.Shuffle(x, pattern)
}

func (w *widener) leaveIfAny(lanes *ir.Value, other *ir.Block) {
	w.out.LeaveUnless(w.out.Not(w.out.Emit(ir.OpAny, ir.Bool, lanes)), other)
}

func (w *widener) coldBlock() *ir.Block {
	b := w.out.AddBlock()
	b.Cold = true
	return b
}
