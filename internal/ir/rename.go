package ir

import "slices"

// SSA construction (Cytron and others 1991). Variables, which may be assigned many times, become values:
//
//	entry: x = 0                     entry:
//	loop:  x = x + 1          =>     loop:  %x = phi entry: 0, loop: %next
//	                                        %next = add %x, 1
//
// A variable gets a phi in the iterated dominance frontier of its writes, as far as it may be live there. A walk down
// the dominator tree then keeps the current value of each.

// Liveness is exact where a search of so many edges settles it. Beyond that it would make the whole quadratic.
const (
	livenessBudget          = 32
	livenessBudgetPerAccess = 4
)

// Renamer turns numbered variables into values. Its user first notes every access, unless the function has only one
// block, and then repeats them in Rename.
type Renamer struct {
	builder   *Builder
	dom       *DomTree
	variables []variableState
	notes     []blockNote   // the first ends every list
	blocks    []renameState // by block ID
	undo      []assignment  // what was current before, for leaving a subtree of the dominator tree
	work      []*Block
}

type variableState struct {
	t       Type
	current *Value // nil if it has no value here
	// readers lists the blocks that read it before they write it.
	readers, writers int32
	start            *Block // if not nil, this block begins by writing it, and dominates every access
}

// blockNote is a link in a list of blocks.
type blockNote struct {
	block *Block
	next  int32
}

// renameState holds the new phis of a block, and the last variable that it was found to write, need and merge.
type renameState struct {
	phis                  []assignment
	writes, needs, merges *variableState
}

type assignment struct {
	variable *variableState
	value    *Value
}

// NewRenamer returns a renamer for so many variables, in a function with no unreachable blocks.
func NewRenamer(b *Builder, dom *DomTree, count int, typeOf func(variable int) Type) *Renamer {
	r := &Renamer{builder: b, dom: dom, variables: make([]variableState, count), blocks: make([]renameState, b.NumBlocks())}
	r.notes = make([]blockNote, 1, 1+2*count)
	for i := range r.variables {
		r.variables[i].t = typeOf(i)
	}
	return r
}

// NoteRead records that a block reads a variable. Accesses must be noted in their order, and blocks in reverse postorder.
func (r *Renamer) NoteRead(variable int, b *Block) {
	if s := &r.variables[variable]; r.notes[s.writers].block != b {
		r.note(s, &s.readers, b)
	}
}

// NoteWrite records that a block writes a variable.
func (r *Renamer) NoteWrite(variable int, b *Block) {
	s := &r.variables[variable]
	if s.readers == 0 && s.writers == 0 {
		s.start = b
	}
	r.note(s, &s.writers, b)
}

func (r *Renamer) note(s *variableState, list *int32, b *Block) {
	if r.notes[*list].block == b {
		return
	}
	if s.start != nil && !r.dom.Dominates(s.start, b) {
		s.start = nil
	}
	r.notes = append(r.notes, blockNote{b, *list})
	*list = int32(len(r.notes) - 1)
}

// Rename visits every block after its dominators, for the accesses to be repeated with Get and Set. A new phi joins
// the values of its block after the visit, and lacks arguments until all the predecessors have had theirs.
func (r *Renamer) Rename(visit func(*Block)) {
	var frontiers [][]*Block
	for i := range r.variables {
		if s := &r.variables[i]; s.readers != 0 {
			if frontiers == nil {
				frontiers = r.dom.Frontiers()
			}
			r.placePhis(s, frontiers)
		}
	}
	r.walk(r.builder.Entry(), visit)
}

// Get returns the value that a variable has at this point of the visit.
func (r *Renamer) Get(variable int) *Value { return r.current(&r.variables[variable]) }

// Set gives a variable a new value from this point of the visit on.
func (r *Renamer) Set(variable int, v *Value) { r.assign(assignment{&r.variables[variable], v}) }

func (r *Renamer) current(s *variableState) *Value {
	if s.current == nil {
		return r.builder.Undef(s.t)
	}
	return s.current
}

func (r *Renamer) assign(a assignment) {
	if len(r.dom.Order) > 1 {
		r.undo = append(r.undo, assignment{a.variable, a.variable.current})
	}
	a.variable.current = a.value
}

// startWork makes a list of blocks the work to do.
func (r *Renamer) startWork(list int32) {
	for r.work = r.work[:0]; list != 0; list = r.notes[list].next {
		r.work = append(r.work, r.notes[list].block)
	}
}

func (r *Renamer) nextWork() *Block {
	b := r.work[len(r.work)-1]
	r.work = r.work[:len(r.work)-1]
	return b
}

// markLive marks the blocks that need the variable on entry, and reports whether it found them all.
func (r *Renamer) markLive(s *variableState) bool {
	r.startWork(s.writers)
	for _, b := range r.work {
		r.blocks[b.ID].writes = s
	}
	writers := len(r.work)
	r.startWork(s.readers)
	for _, b := range r.work {
		r.blocks[b.ID].needs = s
	}
	for budget := livenessBudget + livenessBudgetPerAccess*(writers+len(r.work)); len(r.work) > 0; {
		b := r.nextWork()
		budget -= len(b.Preds)
		if budget < 0 {
			return false
		}
		for _, pred := range b.Preds {
			if state := &r.blocks[pred.ID]; state.writes != s && state.needs != s {
				state.needs, r.work = s, append(r.work, pred)
			}
		}
	}
	return true
}

func (r *Renamer) placePhis(s *variableState, frontiers [][]*Block) {
	isExact := r.markLive(s)
	for r.startWork(s.writers); len(r.work) > 0; {
		for _, join := range frontiers[r.nextWork().ID] {
			state := &r.blocks[join.ID]
			isInScope := s.start == nil || r.dom.Dominates(s.start, r.dom.Parent(join))
			mayBeLive := isInScope && (state.needs == s || !isExact)
			if !mayBeLive || state.merges == s {
				continue
			}
			phi := r.builder.Draft(OpPhi, s.t)
			phi.Block, phi.Pos, phi.Args = join, nil, append(phi.Args, make([]*Value, len(join.Preds))...)
			state.phis, state.merges, r.work = append(state.phis, assignment{s, phi}), s, append(r.work, join)
		}
	}
}

func (r *Renamer) walk(b *Block, visit func(*Block)) {
	mark, phis := len(r.undo), r.blocks[b.ID].phis
	for _, phi := range phis {
		r.assign(phi)
	}
	visit(b)
	b.Values = slices.Insert(b.Values, 0, make([]*Value, len(phis))...)
	for i, phi := range phis {
		b.Values[i] = phi.value
	}
	for _, succ := range b.Succs {
		if waiting := r.blocks[succ.ID].phis; len(waiting) > 0 {
			index := succ.PredIndex(b)
			for _, phi := range waiting {
				phi.value.Args[index] = r.current(phi.variable)
			}
		}
	}
	for _, child := range r.dom.Children(b) {
		r.walk(child, visit)
	}
	for _, earlier := range slices.Backward(r.undo[mark:]) {
		earlier.variable.current = earlier.value
	}
	r.undo = r.undo[:mark]
}

// removeTrivialPhis replaces the new phis that merge only one value.
func (r *Renamer) removeTrivialPhis() {
	for removed := true; removed; {
		removed = false
		for _, b := range r.dom.Order {
			for _, phi := range r.blocks[b.ID].phis {
				removed = phi.value.Op == OpPhi && phi.value.ReplaceIfTrivial() || removed
			}
		}
	}
}
