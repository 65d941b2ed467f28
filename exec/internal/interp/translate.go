package interp

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// translator turns functions into instructions, callees first. Lanes with the lowest program counter
// run first, so in this order a call finishes before any lane goes on behind it.
type translator struct {
	*Program
	shared    map[uint64]slot
	globals   map[*ir.Global]int
	pinned    map[*ir.Global]uint64
	variables map[*ir.Value]ObjectID // by alloca

	frame  *frame
	homes  []home  // by value ID
	usages []usage // likewise
	// Scratch rows are dealt anew in each block.
	scratchTop  int
	freeScratch map[int][]slot // by length
}

// home is where a value lives. A segment is a run of instructions that lanes pass without a pause.
type home struct {
	slot    slot
	segment int32
	uses    int32 // still to be translated
	kept    bool  // it outlives its segment
}

func (t *translator) function(f *ir.Func, isEntry bool) {
	dom := ir.Dominators(f)
	order := loopOrder(dom)
	t.frame = &frame{pc: int32(len(t.code)), block: f.Entry(), builtIn: f.Pos == nil && !isEntry}
	t.frames[f], t.usages = t.frame, findUsages(f, dom)
	t.findHomes(f, order)
	t.frame.link, t.frame.result = t.keep(1), t.keep(f.Result.Len())
	shared := 0
	for _, param := range f.Params {
		if isEntry {
			t.homes[param.ID].slot = makeSlot(regionShared, shared)
			shared += param.Type.Len()
		}
		t.frame.params = append(t.frame.params, t.homes[param.ID].slot)
	}
	starts := make([]int32, f.NumBlocks())
	for _, b := range order {
		starts[b.ID] = int32(len(t.code))
		t.scratchTop, t.freeScratch = 0, map[int][]slot{}
		for _, v := range b.Values[len(b.Phis()):] {
			t.value(v)
		}
	}
	for pc := t.frame.pc; int(pc) < len(t.code); pc++ {
		in := &t.code[pc]
		in.pc, in.frame = pc, t.frame
		for i, e := range in.edges {
			if in.op != ir.OpCall {
				in.edges[i].pc = starts[e.block.ID]
			}
		}
	}
}

// loopOrder returns the blocks in reverse postorder, but with each loop in one piece, so that lanes
// that have left a loop wait for the others.
func loopOrder(dom *ir.DomTree) []*ir.Block {
	nest := ir.Loops(dom)
	order := make([]*ir.Block, 0, len(dom.Order))
	var place func(*ir.Loop, []*ir.Block)
	place = func(loop *ir.Loop, blocks []*ir.Block) {
		for _, b := range blocks {
			if inner := nest.Of(b); inner == loop {
				order = append(order, b)
			} else if inner.Header == b && inner.Parent == loop {
				place(inner, inner.Blocks)
			}
		}
	}
	place(nil, dom.Order)
	return order
}

// findHomes starts the frame above those of the callees, and gives rows in it to the values that need them.
func (t *translator) findHomes(f *ir.Func, order []*ir.Block) {
	t.homes = make([]home, f.NumValues())
	segment := int32(0)
	use := func(v *ir.Value) {
		h := &t.homes[v.ID]
		h.uses++
		h.kept = h.kept || v.Block != nil && h.segment != segment
	}
	for _, b := range order {
		segment++
		for _, v := range b.Values[len(b.Phis()):] {
			for _, arg := range v.Args {
				use(arg)
			}
			if v.Op == ir.OpCall {
				callee := t.frames[v.Callee()]
				t.frame.rows, t.frame.private = max(t.frame.rows, callee.rows), max(t.frame.private, callee.private)
			}
			if v.Op == ir.OpCall || v.Op == ir.OpBarrier {
				segment++
			}
			t.homes[v.ID].segment = segment
		}
		for _, succ := range b.Succs {
			pred := succ.PredIndex(b)
			for _, phi := range succ.Phis() {
				use(phi.Args[pred])
			}
		}
	}
	for _, param := range f.Params {
		t.homes[param.ID] = home{slot: t.keep(param.Type.Len()), kept: true}
	}
	for _, b := range order {
		for _, v := range b.Values {
			if h := &t.homes[v.ID]; v.Op == ir.OpAlloca {
				*h = home{slot: t.placeVariable(v), kept: true}
			} else if h.kept || v.Op == ir.OpPhi {
				*h = home{slot: t.keep(v.Type.Len()), kept: true}
			}
		}
	}
}

func (t *translator) keep(rows int) slot {
	t.frame.rows += rows
	return makeSlot(regionWarp, t.frame.rows-rows)
}

func (t *translator) takeScratch(rows int) slot {
	if free := t.freeScratch[rows]; len(free) > 0 {
		t.freeScratch[rows] = free[:len(free)-1]
		return free[len(free)-1]
	}
	t.scratchTop += rows
	t.scratchRows = max(t.scratchRows, t.scratchTop)
	return makeSlot(regionScratch, t.scratchTop-rows)
}

func (t *translator) slot(v *ir.Value) slot {
	switch v.Op {
	case ir.OpConst:
		return t.constant(v.Aux)
	case ir.OpUndef:
		return t.undefined
	case ir.OpGlobal:
		return t.constant(t.global(v.Global()))
	}
	return t.homes[v.ID].slot
}

func move(t ir.Type, to, from slot) inst { return inst{op: ir.OpCopy, t: t, dst: to, a: from} }

// value translates v. Its result never shares rows with its arguments.
func (t *translator) value(v *ir.Value) {
	if h := &t.homes[v.ID]; !h.kept && v.Type != ir.Void {
		h.slot = t.takeScratch(v.Type.Len())
	}
	if !t.variableAccess(v) && !t.rearrangement(v) {
		t.operation(v)
	}
	for _, arg := range v.Args {
		h := &t.homes[arg.ID]
		h.uses--
		if h.uses == 0 && !h.kept && arg.Block != nil {
			t.freeScratch[arg.Type.Len()] = append(t.freeScratch[arg.Type.Len()], h.slot)
		}
	}
}

// rearrangement translates v if it only moves cells.
func (t *translator) rearrangement(v *ir.Value) bool {
	dst := t.homes[v.ID].slot
	emit := func(typ ir.Type, component int, from slot) {
		t.code = append(t.code, move(typ, dst.at(component), from))
	}
	switch v.Op {
	case ir.OpPoll: // every backward jump polls
	case ir.OpPrefetch:
	case ir.OpBitcast:
		if v.Type.Len() != v.Args[0].Type.Len() {
			return false
		}
		fallthrough
	case ir.OpZExt, ir.OpPtrToInt, ir.OpIntToPtr:
		emit(v.Type, 0, t.slot(v.Args[0]))
	case ir.OpSplat:
		emit(v.Type, 0, t.slot(v.Args[0])|broadcast)
	case ir.OpExtract:
		emit(v.Type, 0, t.slot(v.Args[0]).at(int(v.Aux)))
	case ir.OpInsert:
		emit(v.Type, 0, t.slot(v.Args[0]))
		emit(v.Type.Elem(), int(v.Aux), t.slot(v.Args[1]))
	case ir.OpConcat:
		next := 0
		for _, part := range v.Args {
			emit(part.Type, next, t.slot(part))
			next += part.Type.Len()
		}
	case ir.OpShuffle:
		for i, from := range v.Pattern() {
			emit(v.Type.Elem(), i, t.slot(v.Args[0]).at(int(from)))
		}
	default:
		return false
	}
	return true
}

func (t *translator) operation(v *ir.Value) {
	zero := t.constant(0)
	in := inst{op: v.Op, t: v.Type, dst: t.homes[v.ID].slot, a: zero, b: zero, c: zero, d: zero, aux: v.Aux, value: v}
	t.maySpin = t.maySpin || isSpin(v)
	operands := [...]*slot{&in.a, &in.b, &in.c, &in.d}
	for i, arg := range v.Args[:min(len(v.Args), len(operands))] {
		*operands[i] = t.slot(arg)
		if !arg.Type.IsVector() {
			*operands[i] |= broadcast
		}
	}
	if len(v.Args) > 0 {
		in.from = v.Args[0].Type
	}
	switch v.Op {
	case ir.OpImageFormat:
		in.op = ir.OpLoad // the format starts the descriptor
	case ir.OpStore, ir.OpStoreLanes, ir.OpScatter:
		in.t = v.Args[len(v.Args)-1].Type
	case ir.OpPrintRecord:
		if record, ok := t.variables[v.Args[0]]; ok {
			t.objects[record].Internal = true
		}
	case ir.OpBarrier:
		t.hasBarrier = true
	case ir.OpJump, ir.OpBranch:
		for _, succ := range v.Block.Succs {
			in.edges = append(in.edges, edge{block: succ, moves: t.phiMoves(v.Block, succ)})
		}
	case ir.OpReturn:
		if len(v.Args) > 0 {
			result := move(in.from, t.frame.result, in.a)
			result.value = v
			t.code = append(t.code, result)
		}
	case ir.OpCall:
		t.call(in)
		return
	}
	t.code = append(t.code, in)
}

func (t *translator) call(in inst) {
	callee := t.frames[in.value.Callee()]
	moves := []inst{move(ir.I64, callee.link, t.constant(uint64(len(t.code)+1)))}
	for i, arg := range in.value.Args {
		moves = append(moves, move(arg.Type, callee.params[i], t.slot(arg)))
	}
	in.callee, in.edges = callee, []edge{{block: callee.block, pc: callee.pc, moves: moves}}
	t.code = append(t.code, in, move(in.t, in.dst, callee.result))
}

// phiMoves sets all the phis of a block at once: a phi that feeds another is saved first.
func (t *translator) phiMoves(from, to *ir.Block) []inst {
	var saves, moves []inst
	pred := to.PredIndex(from)
	for _, phi := range to.Phis() {
		arg := phi.Args[pred]
		if arg == phi {
			continue
		}
		source := t.slot(arg)
		if arg.Op == ir.OpPhi && arg.Block == to {
			saved := t.takeScratch(arg.Type.Len())
			saves, source = append(saves, move(arg.Type, saved, source)), saved
		}
		moves = append(moves, move(phi.Type, t.slot(phi), source))
	}
	return slices.Concat(saves, moves)
}
