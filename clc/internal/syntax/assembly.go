package syntax

import "github.com/weftcl/weft/clc/internal/token"

// Assembly is an asm statement, or one at file scope.
type Assembly struct {
	At
	Template        string
	Outputs, Inputs []Operand
	Clobbers        []string
	Labels          []Name
}

// Operand is [Name] "Constraint" (X), where the name may be left out.
type Operand struct {
	At
	Name, Constraint string
	X                Expr
}

// atAssembly also holds for a plain asm, which is no keyword, where only assembly would make sense.
func (p *Parser) atAssembly() bool {
	if p.tok.Kind != token.Ident {
		return p.tok.Kind == kwAsm
	}
	if p.names.Text(p.tok.Text) != "asm" || p.meaningOf(p.tok.Text) != undeclared {
		return false
	}
	next := p.peek().Kind
	return isAssemblyQualifier(next) || next == token.LParen && p.ahead(2).Kind == token.String
}

func isAssemblyQualifier(kind token.Kind) bool {
	return kind == kwVolatile || kind == kwInline || kind == kwGoto
}

// assembly = "asm" {"volatile" | "inline" | "goto"} "(" string [":" operands [":" operands [":" strings [":" names]]]] ")" ";"
func (p *Parser) assembly() *Assembly {
	s := &Assembly{At: At(p.next().Pos)}
	for isAssemblyQualifier(p.tok.Kind) {
		p.next()
	}
	open := p.expect(token.LParen)
	s.Template = p.strings()
	p.section(func() { s.Outputs = append(s.Outputs, p.operand()) })
	p.section(func() { s.Inputs = append(s.Inputs, p.operand()) })
	p.section(func() { s.Clobbers = append(s.Clobbers, p.strings()) })
	p.section(func() { s.Labels = append(s.Labels, p.name()) })
	p.close(open)
	p.semicolon("an asm statement")
	return s
}

// section = [":" [item {"," item}]]
func (p *Parser) section(item func()) {
	if p.accept(token.Colon) {
		for more := p.tok.Kind != token.Colon && p.tok.Kind != token.RParen; more; more = p.accept(token.Comma) {
			item()
		}
	}
}

// operand = ["[" name "]"] string "(" expression ")"
func (p *Parser) operand() Operand {
	o := Operand{At: p.at()}
	if open := p.tok; p.accept(token.LBracket) {
		o.Name = p.names.Text(p.name().Symbol)
		p.close(open)
	}
	o.Constraint = p.strings()
	o.X = p.condition()
	return o
}

// link-name = "asm" "(" string ")" attributes
func (p *Parser) linkName(d *Declarator) {
	if !p.atAssembly() {
		return
	}
	p.next()
	open := p.expect(token.LParen)
	d.LinkName = p.strings()
	p.close(open)
	d.Attributes = p.attributes(d.Attributes)
}
