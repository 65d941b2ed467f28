package preprocess

import (
	"cmp"
	"math"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/token"
)

// number is a value in #if, where every integer is a long or a ulong.
type number struct {
	bits     int64
	unsigned bool
}

func truth(holds bool) number {
	if holds {
		return number{bits: 1}
	}
	return number{}
}

// evaluator computes the expression of an #if as it parses it. Its methods take live, which is false
// in operands that are not evaluated and so may divide by zero.
type evaluator struct {
	*Preprocessor
	tok    token.Token
	failed bool
}

func (p *Preprocessor) evaluateLine() bool {
	line := p.input.appendLine(p.borrow())
	depth := p.isolate(line, p.input.pos())
	e := evaluator{Preprocessor: p}
	e.advance()
	value := e.expression(true)
	if e.tok.Kind != token.EOF {
		e.fail(e.tok.Pos, "expected an operator in the preprocessor expression, found '%s'", p.spelling(e.tok))
	}
	p.restore(depth)
	p.release(line)
	return value.bits != 0 && !e.failed
}

func (e *evaluator) advance() {
	if !e.failed {
		e.tok = e.next()
	}
}

// fail reports the first error, and makes the line seem to end.
func (e *evaluator) fail(pos source.Pos, format string, args ...any) {
	if !e.failed {
		e.log.Errorf(pos, format, args...)
	}
	e.failed, e.tok.Kind = true, token.EOF
}

func (e *evaluator) expect(kind token.Kind) {
	if e.tok.Kind != kind {
		e.fail(e.tok.Pos, "expected '%s' in the preprocessor expression", kind)
	}
	e.advance()
}

// expression = conditional { "," conditional }
func (e *evaluator) expression(live bool) number {
	value := e.conditional(live)
	for e.tok.Kind == token.Comma {
		e.advance()
		value = e.conditional(live)
	}
	return value
}

// conditional = binary [ "?" expression ":" conditional ]
func (e *evaluator) conditional(live bool) number {
	condition := e.binary(1, live)
	if e.tok.Kind != token.Question {
		return condition
	}
	e.descend(e.tok.Pos, "the expression is")
	e.advance()
	chosen := e.expression(live && condition.bits != 0)
	e.expect(token.Colon)
	other := e.conditional(live && condition.bits == 0)
	e.nesting--
	if condition.bits == 0 {
		chosen, other = other, chosen
	}
	return number{chosen.bits, chosen.unsigned || other.unsigned}
}

// binary = unary { operator unary }
func (e *evaluator) binary(precedence int, live bool) number {
	x := e.unary(live)
	for e.tok.Kind.Precedence() >= precedence {
		op := e.tok
		e.advance()
		decided := op.Kind == token.AndAnd && x.bits == 0 || op.Kind == token.OrOr && x.bits != 0
		y := e.binary(op.Kind.Precedence()+1, live && !decided)
		if (op.Kind == token.Slash || op.Kind == token.Percent) && y.bits == 0 {
			if y.bits = 1; live {
				e.fail(op.Pos, "division by zero in the preprocessor expression")
			}
		}
		x = apply(op.Kind, x, y)
	}
	return x
}

func apply(op token.Kind, x, y number) number {
	unsigned := x.unsigned || y.unsigned
	switch op {
	case token.AndAnd:
		return truth(x.bits != 0 && y.bits != 0)
	case token.OrOr:
		return truth(x.bits != 0 || y.bits != 0)
	case token.Shl, token.Shr:
		unsigned = x.unsigned
	}
	if unsigned {
		return applyAs(op, uint64(x.bits), uint64(y.bits), true)
	}
	return applyAs(op, x.bits, y.bits, false)
}

func applyAs[T int64 | uint64](op token.Kind, x, y T, unsigned bool) number {
	switch op {
	case token.Plus:
		x += y
	case token.Minus:
		x -= y
	case token.Star:
		x *= y
	case token.Slash:
		x /= y
	case token.Percent:
		x %= y
	case token.Amp:
		x &= y
	case token.Pipe:
		x |= y
	case token.Caret:
		x ^= y
	case token.Shl:
		x <<= uint64(y)
	case token.Shr:
		x >>= uint64(y)
	default:
		return truth(satisfies(op, cmp.Compare(x, y)))
	}
	return number{int64(x), unsigned}
}

func satisfies(comparison token.Kind, order int) bool {
	switch comparison {
	case token.Less:
		return order < 0
	case token.Greater:
		return order > 0
	case token.LessEqual:
		return order <= 0
	case token.GreaterEqual:
		return order >= 0
	case token.Equal:
		return order == 0
	}
	return order != 0
}

// unary = ( "+" | "-" | "~" | "!" ) unary | "(" expression ")" | operand
func (e *evaluator) unary(live bool) number {
	op := e.tok.Kind
	e.descend(e.tok.Pos, "the expression is")
	defer func() { e.nesting-- }()
	switch op {
	case token.Plus, token.Minus, token.Tilde, token.Not:
		e.advance()
	case token.LParen:
		e.advance()
		value := e.expression(live)
		e.expect(token.RParen)
		return value
	default:
		value := e.operand()
		e.advance()
		return value
	}
	x := e.unary(live)
	switch op {
	case token.Minus:
		x.bits = -x.bits
	case token.Tilde:
		x.bits = ^x.bits
	case token.Not:
		x = truth(x.bits == 0)
	}
	return x
}

// operand = integer | character | name | defined
func (e *evaluator) operand() number {
	switch spelling := e.spelling(e.tok); {
	case e.tok.Kind == token.Number && token.IsFloat(spelling):
		e.fail(e.tok.Pos, "floating-point constant in the preprocessor expression")
	case e.tok.Kind == token.Number:
		n, err := token.ParseInteger(spelling)
		e.check(err)
		return number{int64(n.Value), n.Unsigned || n.Value > math.MaxInt64}
	case e.tok.Kind == token.Char:
		c, err := token.ParseChar(spelling)
		e.check(err)
		return number{bits: int64(c)}
	case e.tok.Kind != token.Ident:
		e.fail(e.tok.Pos, "expected a value in the preprocessor expression")
	case e.tok.Text == e.defined:
		return truth(e.isDefined())
	case e.atParen():
		e.fail(e.tok.Pos, "function-like macro '%s' is not defined", spelling)
	default:
		return truth(spelling == "true")
	}
	return number{}
}

func (e *evaluator) check(err error) {
	if err != nil {
		e.fail(e.tok.Pos, "%v", err)
	}
}

// defined = "defined" ( name | "(" name ")" )
func (e *evaluator) isDefined() bool {
	name, _ := e.fetch()
	if name.Kind == token.LParen {
		name, _ = e.fetch()
		if after, _ := e.fetch(); name.Kind == token.Ident && after.Kind != token.RParen {
			e.fail(after.Pos, "missing ')' after 'defined'")
		}
	}
	if name.Kind != token.Ident {
		e.fail(name.Pos, "'defined' needs the name of a macro")
		return false
	}
	return e.lookup(name.Text) != nil
}
