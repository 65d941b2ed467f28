package syntax

import (
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/types"
)

// Closure is a block literal, ^Type Body. Type is always that of a function; if Infers is set, its
// result is void in the place of one that the source leaves out.
type Closure struct {
	At
	Type   *TypeName
	Infers bool
	Body   *Block
}

// closure = "^" [type | "(" parameters ")"] block
func (p *Parser) closure() Expr {
	x := &Closure{At: At(p.next().Pos)}
	if x.Infers = p.tok.Kind == token.LBrace || p.tok.Kind == token.LParen; x.Infers {
		x.Type = &TypeName{Specifiers{At: x.At, Basic: types.Void}, Declarator{Name: Name{At: x.At}}}
	} else if p.startsType(p.tok) {
		x.Type = p.typeName()
	} else {
		p.errorf(x.Pos(), "expected an expression")
		panic(bailout{})
	}
	if d := &x.Type.Declarator; p.tok.Kind == token.LParen {
		d.Steps = append(d.Steps, p.suffix(d))
	} else if d.Function() == nil {
		d.Steps = append(d.Steps, Step{At: x.At, Kind: token.LParen})
	}
	if p.tok.Kind != token.LBrace {
		p.fail("expected the body of a block")
	}
	x.Body = p.functionBody(x.Type.Declarator.Function())
	return x
}
