package check

import (
	"cmp"
	"math"
	"slices"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/process"
)

// body is the state of the function in hand.
type body struct {
	fn       *typed.Func
	isKernel bool
	targets
	labels map[labelName]*namedLabel
	gotos  []pendingGoto
}

// targets say where jumps from the statement in hand may go.
type targets struct {
	breakTo, continueTo *typed.Label
	switched            *switched
	region              *region
}

// region is a statement expression. Jumps may leave one, but not enter it.
type region struct{ outer *region }

type switched struct {
	*typed.Switch
	defaultPos source.Pos
}

// labelName tells apart the labels of one name that __label__ declares.
type labelName struct {
	symbol token.Symbol
	local  *entity
}

func (c *checker) labelNamed(name syntax.Name) labelName {
	return labelName{name.Symbol, c.localLabels.find(name.Symbol).entity}
}

type namedLabel struct {
	*typed.Label
	pos    source.Pos
	region *region
}

type pendingGoto struct {
	name   syntax.Name
	label  labelName
	jump   *typed.Jump
	region *region
}

func (b *body) newLabel() *typed.Label {
	b.fn.NumLabels++
	return &typed.Label{ID: b.fn.NumLabels - 1}
}

func (c *checker) statements(list []syntax.Stmt) *typed.Block {
	block := &typed.Block{List: make([]typed.Stmt, len(list))}
	for i, s := range list {
		block.List[i] = c.statement(s)
	}
	return block
}

func (c *checker) statement(s syntax.Stmt) typed.Stmt {
	process.CheckHeap()
	switch s := s.(type) {
	case nil:
		return nil
	case *syntax.Declaration:
		return c.declaration(s)
	case *syntax.StaticAssert:
		c.staticAssert(s)
		return nil
	case *syntax.Block:
		c.openScope()
		defer c.closeScope()
		return c.statements(s.List)
	case *syntax.If:
		chain := &typed.If{Arms: make([]typed.Arm, len(s.Arms))}
		for i, arm := range s.Arms {
			chain.Arms[i] = typed.Arm{Cond: c.condition(arm.Cond), Then: c.statement(arm.Then)}
		}
		chain.Else = c.statement(s.Else)
		return chain
	case *syntax.Loop:
		return c.loop(s)
	case *syntax.Switch:
		return c.switchOn(s)
	case *syntax.Labeled:
		return &typed.Block{List: []typed.Stmt{c.labels(s.Labels), c.statement(s.Stmt)}}
	case *syntax.Goto:
		return c.jumpTo(s.Name)
	case *syntax.LocalLabels:
		for _, name := range s.Names {
			c.localLabels.bind(name.Symbol, &entity{pos: name.Pos()})
		}
		return nil
	case *syntax.Assembly:
		return c.assembly(s)
	case *syntax.Break:
		return c.jump(s, c.body.breakTo, "'break' is not in a loop or switch statement")
	case *syntax.Continue:
		return c.jump(s, c.body.continueTo, "'continue' is not in a loop")
	case *syntax.Return:
		return c.returnFrom(s)
	}
	return c.value(s)
}

func (c *checker) condition(x syntax.Expr) typed.Expr {
	e := c.value(x)
	if t := e.Type(); t.IsVector() {
		return c.fail(x, "a condition must be a scalar, not %s; use any() or all()", t.Quoted())
	} else if !t.IsScalar() && !t.IsInvalid() {
		return c.fail(x, "a condition must be a scalar, not %s", t.Quoted())
	}
	return e
}

func (c *checker) jump(at syntax.Node, to *typed.Label, misplaced string) typed.Stmt {
	if to == nil {
		c.fail(at, "%s", misplaced)
	}
	return &typed.Jump{Pos: at.Pos(), To: to}
}

// jumpTo returns a jump that gets its target at the end of the function.
func (c *checker) jumpTo(name syntax.Name) typed.Stmt {
	jump := &typed.Jump{Pos: name.Pos()}
	c.body.gotos = append(c.body.gotos, pendingGoto{name, c.labelNamed(name), jump, c.body.region})
	return jump
}

func (c *checker) loop(s *syntax.Loop) typed.Stmt {
	loop := &typed.Loop{
		Pos: s.Pos(), TestLast: s.TestLast, Unroll: c.unroll(s.Unroll), Break: c.body.newLabel(), Continue: c.body.newLabel(),
	}
	c.openScope()
	defer c.closeScope()
	init := c.statement(s.Init)
	if s.Cond != nil {
		loop.Cond = c.condition(s.Cond)
	}
	if s.Post != nil {
		loop.Post = c.value(s.Post)
	}
	outer := c.body.targets
	c.body.breakTo, c.body.continueTo = loop.Break, loop.Continue
	loop.Body = c.statement(s.Body)
	c.body.targets = outer
	return &typed.Block{List: []typed.Stmt{init, loop}}
}

func (c *checker) unroll(wish *syntax.Unroll) int32 {
	switch {
	case wish == nil:
		return 0
	case wish.Never:
		return 1
	case wish.Count == nil:
		return ir.UnrollFully
	}
	factor := c.integerConstant(wish.Count, "an unroll factor must be an integer constant")
	if factor == nil {
		return 0
	}
	if factor.Int() < 0 {
		c.fail(wish.Count, "an unroll factor cannot be negative")
	}
	return int32(min(max(factor.Int(), 1), math.MaxInt32))
}

func (c *checker) switchOn(s *syntax.Switch) typed.Stmt {
	x := c.value(s.X)
	if !x.Type().IsInteger() && !isInvalid(x) {
		x = c.fail(s.X, "a switch needs an integer, not %s", x.Type().Quoted())
	}
	result := &typed.Switch{X: c.promote(x), Break: c.body.newLabel()}
	result.Default = result.Break
	outer := c.body.targets
	c.body.breakTo, c.body.switched = result.Break, &switched{Switch: result}
	result.Body = c.statement(s.Body)
	c.body.targets = outer

	t := result.X.Type()
	slices.SortStableFunc(result.Cases, func(a, b typed.Case) int { return compare(t, a.Low, b.Low) })
	for i := 1; i < len(result.Cases); i++ {
		if before, this := result.Cases[i-1], result.Cases[i]; compare(t, this.Low, before.High) <= 0 {
			c.log.Errorf(this.Pos, "duplicate case value %d", t.IR().Signed(this.Low)).Note(before.Pos, "the other case is here")
		}
	}
	return result
}

// compare orders the bits of two integers of type t.
func compare(t *types.Type, a, b uint64) int {
	if t.IsSigned() {
		return cmp.Compare(t.IR().Signed(a), t.IR().Signed(b))
	}
	return cmp.Compare(a, b)
}

// labels gives one place to all the labels of a statement.
func (c *checker) labels(list []syntax.Label) *typed.Label {
	place := c.body.newLabel()
	for _, label := range list {
		switch s := c.body.switched; {
		case label.Symbol != token.None:
			c.namedLabel(label.Name, place)
		case s == nil:
			c.fail(label, "a case or default label is not in a switch statement")
		case label.Low != nil:
			c.caseLabel(s, label, place)
		case s.defaultPos != source.NoPos:
			c.log.Errorf(label.Pos(), "multiple default labels in one switch").Note(s.defaultPos, "the other one is here")
		default:
			s.Default, s.defaultPos = place, label.Pos()
		}
	}
	return place
}

func (c *checker) caseLabel(s *switched, label syntax.Label, place *typed.Label) {
	const notConstant = "a case value must be an integer constant"
	low := c.integerConstant(label.Low, notConstant)
	high := low
	if label.High != nil {
		high = c.integerConstant(label.High, notConstant)
	}
	t := s.X.Type()
	if low == nil || high == nil || t.IsInvalid() {
		return
	}
	entry := typed.Case{Pos: label.Low.Pos(), Low: foldConvert(low.Bits, low.T, t), High: foldConvert(high.Bits, high.T, t), Label: place}
	if compare(t, entry.Low, entry.High) <= 0 {
		s.Cases = append(s.Cases, entry)
	}
}

func (c *checker) namedLabel(name syntax.Name, place *typed.Label) {
	if previous := c.body.labels[c.labelNamed(name)]; previous != nil {
		c.redefinition(name, previous.pos)
		return
	}
	if c.body.labels == nil {
		c.body.labels = map[labelName]*namedLabel{}
	}
	c.body.labels[c.labelNamed(name)] = &namedLabel{place, name.Pos(), c.body.region}
}

func (c *checker) resolveGotos() {
	for _, g := range c.body.gotos {
		label := c.body.labels[g.label]
		if label == nil {
			c.fail(g.name, "use of undeclared label '%s'", c.text(g.name.Symbol))
			continue
		}
		from := g.region
		for from != nil && from != label.region {
			from = from.outer
		}
		if from != label.region {
			c.fail(g.name, "a jump cannot enter a statement expression")
		}
		g.jump.To = label.Label
	}
}

func (c *checker) returnFrom(s *syntax.Return) typed.Stmt {
	if c.closure != nil && c.closure.infers {
		return c.inferringReturn(s)
	}
	fn := c.body.fn
	result := &typed.Return{Pos: s.Pos()}
	switch want := fn.Type.Elem; {
	case s.X == nil && !want.IsVoid() && !want.IsInvalid():
		c.fail(s, "the non-void function '%s' must return a value", fn.Name)
	case s.X == nil:
	case !want.IsVoid():
		result.X = c.assignable(c.value(s.X), want, returning, s.X)
	default:
		if result.X = c.value(s.X); !result.X.Type().IsVoid() && !isInvalid(result.X) {
			c.fail(s, "the void function '%s' cannot return a value", fn.Name)
		}
	}
	return result
}

// blockExpr checks a statement expression, whose value is that of its last statement.
func (c *checker) blockExpr(x *syntax.BlockExpr) typed.Expr {
	if c.body == nil {
		return c.fail(x, "a statement expression must be inside a function")
	}
	outer := c.body.targets
	c.body.switched, c.body.region = nil, &region{outer.region}
	c.openScope()
	block := c.statements(x.Body.List)
	c.closeScope()
	c.body.targets = outer
	result := &typed.Sequence{Node: node(types.Void, x), Body: block}
	last := len(block.List) - 1
	if last < 0 {
		return result
	}
	if _, labeled := x.Body.List[last].(*syntax.Labeled); labeled {
		block.List = append(block.List[:last], block.List[last].(*typed.Block).List...)
		last++
	}
	if e, ok := block.List[last].(typed.Expr); ok {
		result.T, result.X, block.List = e.Type(), e, block.List[:last]
	}
	return result
}
