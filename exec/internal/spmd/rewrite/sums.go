package rewrite

import (
	"math/bits"
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Sums of floats in lanes, with the bits of the sum in order. Floats of one sign and exponent, a binade, are evenly spaced.
// So adding a term moves any of them by the same number of places, unless the result lies halfway between two or leaves
// the binade. And numbers of places are integers, which add up in any order:
//
//	sum = 1024.5, terms 1.00001 and 3.1       in order:  1024.5 -> 1025.5 -> 1028.6
//	                                          in lanes:  1536 + 1.00001 moves by 8192 places, and 1536 + 3.1 by 25395;
//	                                                     1024.5 + 33587 places = 1028.6
//
// Each lane adds its term to the middle of the binade. A tie shows in that the neighbouring float, whose last bit differs,
// moves by another distance. A scan of the places then gives the sum after each lane, which must be inside the binade, and
// not at its lower end, below which floats are closer. If any of that fails, the serial part runs those iterations.
//
// A sum that only grows needs no scan. Each lane keeps its own places, until one has used up its share of the binade's rest.

// guessedSum is a sum of floats that is guessed to stay in its binade.
type guessedSum struct {
	*analysis.Reduction
	b   *ir.Builder
	sum *ir.Var
	// middle has the bits of the middle of its binade, and places its distance from the second float there, in all lanes.
	middle, places *ir.Var
	// own has the places that each lane has added besides, which stay below its share.
	own, share *ir.Var
	// cell has the middle in each lane before a run, and the lane's result after it.
	cell *ir.Value
	// subtotals are cells for what a lane holds between two of its updates.
	subtotals []subtotal
	fraction  int64 // the bits below the exponent
}

type subtotal struct {
	cell  *ir.Value
	value *ir.Var // in the vector part
}

func (v *vectorLoop) startSum(r *analysis.Reduction) *guessedSum {
	t := r.Phi.Type
	integers := func() *ir.Var { return ir.NewVar(lanesOf(asInt(t))) }
	s := &guessedSum{
		Reduction: r, b: v.b, sum: v.carried[slices.Index(v.Carried, r.Phi)], cell: newCell(v.b, t), fraction: 1<<23 - 1,
		middle: integers(), places: integers(), own: integers(), share: integers(),
	}
	if t == ir.F64 {
		s.fraction = 1<<52 - 1
	}
	v.cells[r.Phi] = s.cell
	s.findBinade()
	return s
}

func (s *guessedSum) half() int64 { return s.fraction/2 + 1 }

// findBinade sets the middle and the places. A sum that is zero, denormal or not finite gets a normal middle, and places
// that are far from its binade.
func (s *guessedSum) findBinade() {
	b, t, unit := s.b, asInt(s.Phi.Type), s.fraction+1
	sum, infinite := b.Bitcast(t, b.Read(s.sum)), t.MaxSigned()-s.fraction
	isNormal := b.BinaryInt(ir.OpULt, b.BinaryInt(ir.OpAdd, b.BinaryInt(ir.OpAnd, sum, infinite), -unit), infinite-unit)
	lowest := b.Select(isNormal, b.BinaryInt(ir.OpAnd, sum, ^s.fraction), b.Bitcast(t, b.ConstFloat(s.Phi.Type, 1)))
	places := b.Select(isNormal, b.BinaryInt(ir.OpAdd, b.BinaryInt(ir.OpAnd, sum, s.fraction), -1), b.Const(t, t.SignBit()))
	b.Assign(s.middle, b.Splat(b.BinaryInt(ir.OpOr, lowest, s.half()), plan.IterationLanes))
	s.setPlaces(b.Splat(places, plan.IterationLanes))
}

func (s *guessedSum) beginRun() {
	s.b.Store(s.cell, s.b.Bitcast(lanesOf(s.Phi.Type), s.b.Read(s.middle)))
}

// check requires that an update in the vector part be well inside the binade, and no tie.
func (s *guessedSum) check(p *vectorPart, original, update *ir.Value) {
	b, t, place, margin := p.b, asInt(update.Type), s.Updates[original], s.half()-2
	middle, before, after := p.input(s.Phi), b.Bitcast(t, update.Args[place]), b.Bitcast(t, update)
	p.require(b.BinaryInt(ir.OpULe, b.BinaryInt(ir.OpAdd, b.Binary(ir.OpSub, after, b.Bitcast(t, middle)), margin), 2*margin))

	neighbour, args := b.BinaryInt(ir.OpXor, before, 1), slices.Clone(update.Args)
	args[place] = b.Bitcast(update.Type, neighbour)
	neighbourAfter := b.Bitcast(t, b.EmitLike(update, update.Type, args...))
	p.require(b.Binary(ir.OpEq, b.Binary(ir.OpSub, neighbourAfter, neighbour), b.Binary(ir.OpSub, after, before)))

	if original.Args[place] != s.Phi {
		kept := subtotal{newCell(s.b, update.Type), ir.NewVar(update.Type)}
		kept.value.AssignAtEnd(b.Entry(), middle)
		b.Assign(kept.value, update.Args[place])
		s.subtotals = append(s.subtotals, kept)
	}
}

// movedIn returns the places by which each lane's float in a cell is past the middle.
func (s *guessedSum) movedIn(cell *ir.Value) *ir.Value {
	return s.b.Binary(ir.OpSub, s.b.Bitcast(s.middle.Type, s.b.Load(lanesOf(s.Phi.Type), cell)), s.b.Read(s.middle))
}

// staysBelow returns the lanes that, starting from some places, stay between zero and a limit through all their updates.
func (s *guessedSum) staysBelow(start, limit *ir.Value) *ir.Value {
	b := s.b
	isBelow := func(cell *ir.Value) *ir.Value {
		return b.Binary(ir.OpULt, b.Binary(ir.OpAdd, start, s.movedIn(cell)), limit)
	}
	holds := isBelow(s.cell)
	for _, kept := range s.subtotals {
		holds = b.Binary(ir.OpAnd, holds, isBelow(kept.cell))
	}
	return holds
}

// collect takes the lanes' own places into those of the sum. A sum with terms of both signs has none, and need not wait.
func (s *guessedSum) collect() {
	b, done := s.b, s.b.AddBlock()
	b.LeaveUnless(b.Emit(ir.OpAny, ir.Bool, b.BinaryInt(ir.OpNe, b.Read(s.own), 0)), done)
	s.moveBy(b.Splat(fold(b, ir.OpAdd, b.Read(s.own)), plan.IterationLanes))
	b.Enter(done)
}

// moveBy moves the sum by the places that all lanes give, which keep it inside its binade.
func (s *guessedSum) moveBy(places *ir.Value) {
	b := s.b
	places = b.Binary(ir.OpAdd, b.Read(s.places), places)
	sum := b.Extract(b.Binary(ir.OpAdd, b.Read(s.middle), places), 0, 1)
	b.Assign(s.sum, b.Bitcast(s.Phi.Type, b.BinaryInt(ir.OpAdd, sum, 1-s.half())))
	s.setPlaces(places)
}

func (s *guessedSum) setPlaces(places *ir.Value) {
	b := s.b
	room := b.Binary(ir.OpSub, b.ConstInt(places.Type, s.fraction), b.BinaryInt(ir.OpUMin, places, s.fraction))
	b.Assign(s.places, places)
	b.Assign(s.own, b.Const(places.Type, 0))
	b.Assign(s.share, b.BinaryInt(ir.OpLShr, room, int64(bits.TrailingZeros(plan.IterationLanes))))
}

// emitUnlessGuessed runs the serial part if a guess does not hold in all lanes.
func (v *vectorLoop) emitUnlessGuessed(holds *ir.Value, serialPart func()) {
	b, next := v.b, v.b.AddBlock()
	if len(v.sums) > 0 {
		v.acceptIfInShares(holds, next)
	}
	v.acceptIfInBinades(holds, next)
	serialPart()
	for _, s := range v.sums {
		s.findBinade()
	}
	b.Enter(next)
}

// acceptIfInShares goes to next if every lane stays within its share, and else goes on.
func (v *vectorLoop) acceptIfInShares(holds *ir.Value, next *ir.Block) {
	b, failed := v.b, v.b.AddBlock()
	for _, s := range v.sums {
		holds = b.Binary(ir.OpAnd, holds, s.staysBelow(b.Read(s.own), b.Read(s.share)))
	}
	b.LeaveUnless(b.Emit(ir.OpAll, ir.Bool, holds), failed)
	for _, s := range v.sums {
		b.Assign(s.own, b.Binary(ir.OpAdd, b.Read(s.own), s.movedIn(s.cell)))
	}
	b.Jump(next)
	b.Block = failed
	for _, s := range v.sums {
		s.collect()
	}
}

// acceptIfInBinades goes to next if each sum is inside its binade after every lane, and else goes on.
func (v *vectorLoop) acceptIfInBinades(holds *ir.Value, next *ir.Block) {
	b, failed, scans := v.b, v.b.AddBlock(), make([]*ir.Value, len(v.sums))
	for i, s := range v.sums {
		moved := s.movedIn(s.cell)
		scans[i] = scan(b, ir.OpAdd, moved)
		before := b.Binary(ir.OpAdd, b.Binary(ir.OpSub, b.Read(s.places), moved), scans[i])
		holds = b.Binary(ir.OpAnd, holds, s.staysBelow(before, b.ConstInt(moved.Type, s.fraction)))
	}
	b.LeaveUnless(b.Emit(ir.OpAll, ir.Bool, holds), failed)
	for i, s := range v.sums {
		s.moveBy(lastInAll(b, scans[i]))
	}
	b.Jump(next)
	b.Block = failed
}
