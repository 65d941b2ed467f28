package mir

import (
	"fmt"
	"slices"
)

// The checker follows each operand back to its definition, along every path, on symbols in place of numbers.
// A use makes a claim: "this register or slot holds v". Walking backwards, a copy moves the claims on its
// destination to its source, a phi renames its value to the argument of the edge, and the instruction that defines v
// in that place settles the claim. Any other write to the place refutes it, as does reaching the entry.
//
//	                                  claims before the instruction, found from the bottom up
//	v3:rax = add.8 v1:rax, v2:rcx     rax holds v1, rcx holds v2
//	spill.8 [spills], v3:rax          rax holds v3
//	call                              [spills] holds v3
//	rdx = move.8 [spills]             [spills] holds v3
//	return.8 v3:rdx                   rdx holds v3
//
// A forward analysis would keep all that each place holds, dead values too. Claims are only about live ones, and
// none depends on another, so a block is walked again only for those that it has not seen.

// place is a register, or MaxRegs plus the offset of a slot in units of slotGrain.
type place int32

const slotGrain = 8

func slotAt(offset int32) place { return MaxRegs + place(offset/slotGrain) }

// claim says that a place holds at least the first bytes of a value.
type claim struct {
	value Value
	place place
	bytes int32
}

type dataflow struct {
	*Func
	// By block: the claims on its end that remain to be followed, and all that were ever made there.
	pending [][]claim
	seen    []map[claim]bool

	open   [][]claim // by place, at the point that the walk has reached
	opened []place   // each place that has any, and some that no longer do
}

func (f *Func) checkDataflow() error {
	d := &dataflow{
		Func: f, pending: make([][]claim, len(f.Blocks)), seen: make([]map[claim]bool, len(f.Blocks)),
		open: make([][]claim, slotAt(int32(f.SpillBytes))),
	}
	hasPending := func(claims []claim) bool { return len(claims) > 0 }
	for first := true; first || slices.ContainsFunc(d.pending, hasPending); first = false {
		for _, b := range slices.Backward(f.Blocks) {
			if !first && !hasPending(d.pending[b.Index]) {
				continue
			}
			if err := d.walk(b, first); err != nil {
				return fmt.Errorf("%v: %w", b, err)
			}
		}
	}
	return nil
}

// walk takes the pending claims of b to its predecessors, and if asked those of its own operands.
func (d *dataflow) walk(b *Block, withOperands bool) error {
	for _, c := range d.pending[b.Index] {
		d.add(c)
	}
	d.pending[b.Index] = nil
	for i := len(b.Code) - 1; i >= 0; i-- {
		p := &b.Code[i]
		if err := d.undo(p); err != nil {
			return fmt.Errorf("%s: %w", d.placedText(p), err)
		}
		if withOperands && !p.isCopy() {
			d.claimOperands(p)
		}
	}
	var claims []claim
	for _, at := range d.opened {
		claims = append(claims, d.take(at)...)
	}
	d.opened = d.opened[:0]
	if b.Index == 0 && len(claims) > 0 {
		return fmt.Errorf("nothing puts %v in %s", claims[0].value, d.placeName(claims[0].place))
	}
	d.passOn(b, claims)
	return nil
}

func (d *dataflow) add(c claim) {
	open := &d.open[c.place]
	if len(*open) == 0 {
		d.opened = append(d.opened, c.place)
	}
	if !slices.Contains(*open, c) {
		*open = append(*open, c)
	}
}

// take removes the claims on a place. The result is valid until that gets another.
func (d *dataflow) take(at place) []claim {
	claims := d.open[at]
	d.open[at] = claims[:0]
	return claims
}

func (d *dataflow) claimOperands(p *Placed) {
	for i, arg := range d.Insts[p.Value].Args {
		switch {
		case arg <= None:
		case p.Args[i] != MemoryReg:
			d.add(claim{arg, place(p.Args[i]), d.widthOf(arg)})
		case p.Area == Spills:
			d.add(claim{arg, slotAt(d.foldedStart(p)), d.widthOf(arg)})
		}
	}
}

// undo turns the claims after p into those before it.
func (d *dataflow) undo(p *Placed) error {
	if p.isCopy() {
		return d.undoCopy(p)
	}
	in := &d.Insts[p.Value]
	if p.Dst != NoReg {
		for _, c := range d.take(place(p.Dst)) {
			if c.value != p.Value {
				return d.refute(c)
			}
		}
	}
	clobbered := d.Info(in).Clobbers
	if in.Is(Calls) {
		clobbered = ^RegSet(0)
	}
	for ; clobbered != 0; clobbered = clobbered.Rest() {
		if claims := d.open[clobbered.First()]; len(claims) > 0 {
			return d.refute(claims[0])
		}
	}
	return nil
}

func (d *dataflow) undoCopy(p *Placed) error {
	to, from := place(p.Dst), place(p.Args[0])
	bytes := d.Target.width(d.Target.classOf(p.copied()), p.Size)
	switch {
	case p.Op == Spill:
		to, from = slotAt(p.Disp), place(p.copied())
		if c, found := d.findOverlap(to, bytes); found {
			return d.refute(c)
		}
	case p.Args[0] == MemoryReg:
		from = slotAt(p.Disp)
	}
	for _, c := range d.take(to) {
		if c.bytes > bytes {
			return fmt.Errorf("it copies only %d of the %d bytes of %v", bytes, c.bytes, c.value)
		}
		d.add(claim{c.value, from, c.bytes})
	}
	return nil
}

// findOverlap looks for a claim that starts elsewhere than a slot, and shares some of its bytes.
func (d *dataflow) findOverlap(slot place, bytes int32) (claim, bool) {
	widest := place(d.Target.SlotBytes[Vector] / slotGrain)
	for other := max(slot-widest+1, MaxRegs); other < slot+place(bytes/slotGrain); other++ {
		for _, c := range d.open[other] {
			if other != slot && other+place(c.bytes/slotGrain) > slot {
				return c, true
			}
		}
	}
	return claim{}, false
}

// passOn makes the claims on the start of b into claims on the ends of its predecessors.
func (d *dataflow) passOn(b *Block, claims []claim) {
	phis := make(map[Value][]Value, len(b.Phis))
	for _, phi := range b.Phis {
		phis[phi.Value] = phi.Args
	}
	for edge, pred := range b.Preds {
		for _, c := range claims {
			if d.Insts[c.value].Block == b.Index && d.Insts[c.value].Op == Phi {
				c.value = phis[c.value][edge]
				c.bytes = min(c.bytes, d.widthOf(c.value))
			}
			// A claim can only come a second time where paths part or a loop closes.
			mayRepeat := len(pred.Succs) > 1 || pred.Index >= b.Index
			if !mayRepeat || d.isNew(pred, c) {
				d.pending[pred.Index] = append(d.pending[pred.Index], c)
			}
		}
	}
}

func (d *dataflow) isNew(b *Block, c claim) bool {
	if d.seen[b.Index] == nil {
		d.seen[b.Index] = map[claim]bool{}
	}
	known := len(d.seen[b.Index])
	d.seen[b.Index][c] = true
	return len(d.seen[b.Index]) > known
}

func (d *dataflow) refute(c claim) error {
	return fmt.Errorf("it overwrites %s, where %v is expected later", d.placeName(c.place), c.value)
}

func (d *dataflow) placeName(at place) string {
	if at < MaxRegs {
		return d.Target.RegName(Reg(at))
	}
	return fmt.Sprintf("[spills + %d]", (at-MaxRegs)*slotGrain)
}
