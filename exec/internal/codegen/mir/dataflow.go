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

type dataflow struct {
	*Func
	ledger  ledger
	phiArgs map[Value][]Value

	open   [][]claim // by place, at the point that the walk has reached
	opened []place   // each place that has any, and some that no longer do
	batch  []claim   // scratch
}

func (f *Func) checkDataflow() error {
	d := &dataflow{Func: f, ledger: newLedger(len(f.Blocks)), phiArgs: map[Value][]Value{}, open: make([][]claim, slotAt(int32(f.SpillBytes)))}
	for _, b := range f.Blocks {
		for _, phi := range b.Phis {
			d.phiArgs[phi.Value] = phi.Args
		}
	}
	for first := true; first || d.ledger.pending > 0; first = false {
		for _, b := range slices.Backward(f.Blocks) {
			if err := d.walk(b, first); err != nil {
				return fmt.Errorf("%v: %w", b, err)
			}
		}
	}
	return nil
}

// walk takes the new claims on the end of b to its predecessors, and if asked those of its own operands.
func (d *dataflow) walk(b *Block, withOperands bool) error {
	d.batch = d.ledger.takeNew(d.batch[:0], b)
	if len(d.batch) == 0 && !withOperands {
		return nil
	}
	for _, c := range d.batch {
		d.add(c)
	}
	for i := len(b.Code) - 1; i >= 0; i-- {
		p := &b.Code[i]
		if err := d.undo(p); err != nil {
			return fmt.Errorf("%s: %w", d.placedText(p), err)
		}
		if withOperands && !p.isCopy() {
			d.claimOperands(p)
		}
	}
	for _, at := range d.opened {
		for _, c := range d.take(at) {
			if b.Index == 0 {
				return fmt.Errorf("nothing puts %v in %s", c.value, d.placeName(at))
			}
			d.passOn(b, c)
		}
	}
	d.opened = d.opened[:0]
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

// passOn makes a claim on the start of b into claims on the ends of its predecessors.
func (d *dataflow) passOn(b *Block, c claim) {
	in := &d.Insts[c.value]
	for edge, pred := range b.Preds {
		if in.Op == Phi && in.Block == b.Index {
			arg := d.phiArgs[c.value][edge]
			d.ledger.record(pred, claim{arg, c.place, min(c.bytes, d.widthOf(arg))})
		} else {
			d.ledger.record(pred, c)
		}
	}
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
