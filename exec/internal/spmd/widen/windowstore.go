package widen

import (
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/ir"
)

// Stores to windows. To shuffle its words into place, a store needs the inverse of its permutation, which is dear to find.
//
// A rotation needs none. Its lanes are two consecutive runs, and each is a masked store.
//
// A butterfly permutes every run of lanes alike, until its span changes. So the store keeps its last permutation with
// the inverse, as an inline cache keeps a call's last target:
//
//	if (places != kept.places) { kept.places = places; kept.words[places] = 0, 1, 2, ... }
//	for each register of the window: store data[kept.words], where kept.words has one

func (w *widener) mayStoreWindows(v *ir.Value, a laneAddress) bool {
	rewritesWindows := w.k.Program.Likely[v].Order == shape.Permuted && a.base.Type.Space == ir.SpaceLocal
	return (w.k.Target.CheapMasks || rewritesWindows) && w.k.Target.PicksWords && w.fitsWindows(v, a)
}

// storeWindows takes the function that emits the store as a scatter.
func (w *widener) storeWindows(v *ir.Value, a laneAddress, data *ir.Value, scatter func() *ir.Value) *ir.Value {
	w.k.Remark(v.Pos, "store tests whether its lanes are a permutation")
	other, join := w.coldBlock(), w.out.AddBlock()
	if w.k.Program.Likely[v].Order == shape.Rotated {
		w.storeTwoRuns(v, a, data, other)
	} else {
		w.storePermuted(v, a, data, other)
	}
	w.out.Jump(join)
	w.out.Block = other
	scatter()
	w.out.Enter(join)
	return nil
}

// storeTwoRuns leaves for other unless each lane follows the first of its register, or leads up to the last.
func (w *widener) storeTwoRuns(v *ir.Value, a laneAddress, data *ir.Value, other *ir.Block) {
	type run struct{ start, mask, data *ir.Value }
	var runs []run
	var strays []*ir.Value
	lanes, t := w.lanesPerRegister(a), a.index.Type.Elem()
	for first := 0; first < w.width; first += lanes {
		indexes, left := w.out.Extract(a.index, first, lanes), w.out.Extract(w.explicit(w.mask), first, lanes)
		origins := w.out.Binary(ir.OpSub, indexes, Ramp(w.out, t, 1, lanes))
		for _, lane := range []int{0, lanes - 1} {
			// So placed, the indexes of a run cannot wrap.
			origin := w.out.BinaryInt(ir.OpSMin, w.out.Extract(origins, lane, 1), t.MaxSigned()-int64(lanes))
			follows := w.out.Binary(ir.OpEq, origins, w.out.Splat(origin, lanes))
			runs = append(runs, run{w.out.PtrAdd(a.base, origin, a.scale), w.out.Binary(ir.OpAnd, left, follows), w.out.Extract(data, first, lanes)})
			left = w.out.Binary(ir.OpAnd, left, w.out.Not(follows))
		}
		strays = append(strays, left)
	}
	w.leaveIfAny(w.out.Concat(strays...), other)
	for _, r := range runs {
		like(v, w.out.Emit(ir.OpStoreLanes, ir.Void, r.start, w.out.ConstInt(ir.I64, a.scale), r.mask, r.data))
	}
}

// permutation is what a store keeps.
type permutation struct {
	// These point to the place of each lane in its window, and to the word of the data, or -1, for each word of a window.
	places, words *ir.Value
	registers     int // of a window
}

// newPermutation returns one of lanes that follow each other.
func (w *widener) newPermutation(places ir.Type, lanes, registers int) permutation {
	t, entry := w.wordsType(), ir.NewBuilder(w.out.Entry())
	words := w.scratch(t.Vector(registers*t.Len() + places.Size()/wordBytes))
	kept := permutation{words: words, places: entry.Offset(words, int64(registers*t.Size())), registers: registers}
	entry.Store(kept.words, entry.ConstInt(t.Vector(registers*t.Len()), -1))
	entry.Store(kept.words, Ramp(entry, ir.I32, 1, t.Len()))
	entry.Store(kept.places, repeat(entry, Ramp(entry, places.Elem(), 1, lanes), w.width/lanes))
	return kept
}

// storePermuted leaves for other unless all windows have one permutation, in which no two lanes meet.
func (w *widener) storePermuted(v *ir.Value, a laneAddress, data *ir.Value, other *ir.Block) {
	all, lanes := w.windowsOf(v, a), w.lanesPerRegister(a)
	kept := w.newPermutation(all.places.Type, lanes, int(w.k.Program.Likely[v].Spread))
	for first := 0; first < w.width; first += lanes {
		w.requireActive(first, lanes, other)
	}
	miss, hit := w.coldBlock(), w.out.AddBlock()
	w.leaveIfAny(w.out.Binary(ir.OpNe, all.places, w.out.Load(all.places.Type, kept.places)), miss)
	w.out.Jump(hit)
	w.out.Block = miss
	w.invert(kept, all, lanes, other)
	w.out.Enter(hit)
	for i, start := range all.starts {
		words := w.out.Bitcast(w.wordsType(), w.out.Extract(data, i*lanes, lanes))
		w.storeWindow(v, w.out.PtrAdd(a.base, start, a.scale), kept, words, w.activeWords(i*lanes, lanes))
	}
}

// invert keeps the permutation of the windows, or leaves for other.
func (w *widener) invert(kept permutation, all *windows, lanes int, other *ir.Block) {
	t, places := w.wordsType(), all.words[0]
	differ := w.out.Binary(ir.OpNe, all.places, repeat(w.out, w.out.Extract(all.places, 0, lanes), len(all.starts)))
	w.leaveIfAny(w.out.Binary(ir.OpOr, differ, w.outside(all, kept.registers)), other)

	whole := t.Vector(kept.registers * t.Len())
	inverse, words := w.scratch(whole), Ramp(w.out, ir.I32, 1, t.Len())
	w.out.Store(inverse, w.out.ConstInt(whole, -1))
	every := w.out.Const(ir.Bool.Like(t), 1)
	w.out.EmitAux(ir.OpScatter, ir.Void, wordBytes, inverse, places, every, words)
	w.leaveIfAny(w.out.Binary(ir.OpNe, w.lookUp(inverse, whole.Size(), places, every), words), other)
	w.out.Store(kept.words, w.out.Load(whole, inverse))
	w.out.Store(kept.places, all.places)
}

func (w *widener) storeWindow(v, start *ir.Value, kept permutation, data, active *ir.Value) {
	t, source := data.Type, w.shuffler(data)
	var isActive func(words *ir.Value) *ir.Value
	if w.mask != nil {
		isActive = w.shuffler(w.out.Emit(ir.OpSExt, t, active))
	}
	for register := range kept.registers {
		offset := int64(register * t.Size())
		words := w.out.Load(t, w.out.Offset(kept.words, offset))
		mask := w.out.Binary(ir.OpSLe, w.out.Const(t, 0), words)
		if isActive != nil {
			mask = w.out.Binary(ir.OpAnd, mask, w.out.BinaryInt(ir.OpSLt, isActive(words), 0))
		}
		store := like(v, w.out.Emit(ir.OpStoreLanes, ir.Void, w.out.Offset(start, offset), w.out.ConstInt(ir.I64, wordBytes), mask, source(words)))
		if start.Type.Space == ir.SpaceLocal { // no other thread writes beside the lanes
			store.Sym = ir.TableBytes(t.Size())
		}
	}
}

// shuffler returns a function that picks from a register of words, by the low bits of each index.
func (w *widener) shuffler(x *ir.Value) func(indexes *ir.Value) *ir.Value {
	t, table := x.Type, w.scratch(x.Type)
	w.out.Store(table, x)
	return func(indexes *ir.Value) *ir.Value {
		return w.lookUp(table, t.Size(), w.out.BinaryInt(ir.OpAnd, indexes, int64(t.Len()-1)), w.out.Const(ir.Bool.Like(t), 1))
	}
}
