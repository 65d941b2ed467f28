package lower

import (
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

func (b *function) statement(s typed.Stmt) {
	switch s := s.(type) {
	case *typed.Block:
		for _, inner := range s.List {
			b.statement(inner)
		}
	case *typed.Declare:
		if s.Init != nil && len(s.Init.Parts) == 1 && b.needsNoMemory(s.Var) {
			b.bound[s.Var.ID] = b.value(s.Init.Parts[0].Value)
		} else {
			b.declare(s)
		}
	case *typed.If:
		b.ifChain(s)
	case *typed.Loop:
		b.loop(s)
	case *typed.Switch:
		b.switchOn(s)
	case *typed.Label:
		b.enter(b.label(s))
	case *typed.Jump:
		b.at(s.Pos)
		b.Jump(b.label(s.To))
		b.Block = b.NewBlock()
	case *typed.Return:
		b.returnFrom(s)
		b.Block = b.NewBlock()
	case typed.Expr:
		b.value(s)
	}
}

func (b *function) declare(d *typed.Declare) place {
	b.at(d.Var.Pos)
	object := b.variable(d.Var)
	if d.Init == nil {
		// The last iteration's value is dead, and saying so keeps it out of the loop's phis.
		if t := d.Var.Type; b.loops > 0 && !t.IsAggregate() && !object.volatile {
			b.store(object, b.Undef(t.IR()))
		}
		return object
	}
	if !d.Init.Whole {
		b.zero(object.address, d.Var.Type.Size())
	}
	for _, part := range d.Init.Parts {
		switch to := b.Offset(object.address, part.Offset); {
		case part.Value == nil:
			b.zero(to, part.Size)
		case part.Value.Type().IsArray():
			b.copy(to, b.place(part.Value).address, part.Size)
		case part.Value.Type().IsRecord():
			b.build(to, part.Value)
		default:
			x := b.value(part.Value)
			b.at(d.Var.Pos)
			b.store(object.part(to, part.Offset, part.Value.Type()), x)
		}
	}
	return object
}

func (b *function) ifChain(s *typed.If) {
	end := b.NewBlock()
	for i, arm := range s.Arms {
		then, otherwise := b.NewBlock(), end
		if i+1 < len(s.Arms) || s.Else != nil {
			otherwise = b.NewBlock()
		}
		b.branch(arm.Cond, then, otherwise)
		b.Block = then
		b.statement(arm.Then)
		b.Jump(end)
		b.Block = otherwise
	}
	if s.Else != nil {
		b.statement(s.Else)
		b.enter(end)
	}
}

func (b *function) loop(s *typed.Loop) {
	header, end := b.NewBlock(), b.label(s.Break)
	header.Unroll = s.Unroll
	b.at(s.Pos)
	b.enter(header)
	b.loops++
	if s.Cond != nil && !s.TestLast {
		body := b.NewBlock()
		b.branch(s.Cond, body, end)
		b.Block = body
	}
	b.statement(s.Body)
	if next := b.labels[s.Continue.ID]; next != nil {
		b.enter(next)
	}
	if s.Post != nil {
		b.value(s.Post)
	}
	b.at(s.Pos)
	if s.TestLast {
		b.branch(s.Cond, header, end)
	} else {
		b.Jump(header)
	}
	b.loops--
	b.Block = end
}

func (b *function) switchOn(s *typed.Switch) {
	x := b.value(s.X)
	var cases []typed.Case
	for _, c := range s.Cases {
		switch last := len(cases) - 1; {
		case c.Label == s.Default:
		case last >= 0 && cases[last].Label == c.Label && x.Type.Wrap(cases[last].High+1) == c.Low:
			cases[last].High = c.High
		default:
			cases = append(cases, c)
		}
	}
	b.at(s.X.Pos())
	b.search(x, s.X.Type(), cases, b.label(s.Default))
	b.Block = b.NewBlock()
	b.statement(s.Body)
	b.enter(b.label(s.Break))
}

// search jumps to the case that holds x: by halving the list while it is long, then by trying each.
func (b *function) search(x *ir.Value, t *types.Type, cases []typed.Case, otherwise *ir.Block) {
	const fewCases = 4
	if x.IsConst() { // so that the other cases are dead code
		for _, c := range cases {
			if x.Type.Wrap(x.Aux-c.Low) <= x.Type.Wrap(c.High-c.Low) {
				otherwise = b.label(c.Label)
			}
		}
		cases = nil
	}
	if half := len(cases) / 2; len(cases) > fewCases {
		low, high := b.NewBlock(), b.NewBlock()
		b.Branch(typed.Operate(b.machine(), token.Less, t, x, b.Const(x.Type, cases[half].Low)), low, high)
		b.Block = low
		b.search(x, t, cases[:half], otherwise)
		b.Block = high
		b.search(x, t, cases[half:], otherwise)
		return
	}
	for _, c := range cases {
		var holds *ir.Value
		if low := b.Const(x.Type, c.Low); c.Low == c.High {
			holds = b.Binary(ir.OpEq, x, low)
		} else {
			holds = b.Binary(ir.OpULe, b.Binary(ir.OpSub, x, low), b.Const(x.Type, c.High-c.Low))
		}
		next := b.NewBlock()
		b.Branch(holds, b.label(c.Label), next)
		b.Block = next
	}
	b.Jump(otherwise)
}

// returnFrom closes the block. A missing result is undefined.
func (b *function) returnFrom(s *typed.Return) {
	var result *ir.Value
	switch {
	case s.X != nil && s.X.Type().IsRecord():
		b.build(b.Params[0], s.X)
	case s.X != nil:
		result = b.value(s.X)
	case b.Result != ir.Void:
		result = b.Undef(b.Result)
	}
	b.at(s.Pos)
	if b.Result == ir.Void {
		b.Return()
	} else {
		b.Return(result)
	}
}
