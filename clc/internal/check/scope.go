package check

import (
	"strings"

	"github.com/weftcl/weft/clc/internal/builtins"
	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
)

// entity is what a name stands for: one of a type, a variable, a constant or some functions.
type entity struct {
	pos       source.Pos
	typ       *types.Type
	variable  *typed.Var
	constant  *typed.Const
	functions []*function
	tentative bool // the variable is defined as zero, unless an initializer follows
}

// The depths of scopes. Those of blocks count up from fileScope.
const (
	predeclaredScope = -1
	fileScope        = 0
)

type binding struct {
	*entity
	depth int
}

// scopes maps each name to its innermost entity, and restores the outer one when a scope closes.
type scopes struct {
	bindings []binding // by symbol
	hidden   []hiddenBinding
	depth    int
}

type hiddenBinding struct {
	symbol token.Symbol
	binding
	by int // the depth of the scope that hides it
}

func (s *scopes) grow(length int) {
	if extra := length - len(s.bindings); extra > 0 {
		s.bindings = append(s.bindings, make([]binding, extra)...)
	}
}

func (s *scopes) find(symbol token.Symbol) binding {
	if int(symbol) < len(s.bindings) {
		return s.bindings[symbol]
	}
	return binding{}
}

// innermost returns the entity that the current scope itself gives to symbol, or nil.
func (s *scopes) innermost(symbol token.Symbol) *entity {
	if b := s.find(symbol); b.depth == s.depth {
		return b.entity
	}
	return nil
}

func (s *scopes) bind(symbol token.Symbol, e *entity) {
	s.grow(int(symbol) + 1)
	if s.depth > fileScope {
		s.hidden = append(s.hidden, hiddenBinding{symbol, s.bindings[symbol], s.depth})
	}
	s.bindings[symbol] = binding{e, s.depth}
}

func (s *scopes) close() {
	for n := len(s.hidden); n > 0 && s.hidden[n-1].by == s.depth; n-- {
		s.bindings[s.hidden[n-1].symbol], s.hidden = s.hidden[n-1].binding, s.hidden[:n-1]
	}
	s.depth--
}

func (c *checker) openScope() {
	c.ordinary.depth++
	c.tags.depth++
	c.localLabels.depth++
}

func (c *checker) closeScope() {
	c.ordinary.close()
	c.tags.close()
	c.localLabels.close()
}

// declare binds a name in the current scope, unless that scope has it already.
func (c *checker) declare(name syntax.Name, e *entity) {
	if previous := c.ordinary.innermost(name.Symbol); previous == nil {
		c.ordinary.bind(name.Symbol, e)
	} else if previous != e {
		c.redefinition(name, previous.pos)
	}
}

func (c *checker) redefinition(name syntax.Name, previous source.Pos) {
	c.log.Errorf(name.Pos(), "redefinition of '%s'", c.text(name.Symbol)).Note(previous, "the previous definition is here")
}

// lookup returns what an ordinary name stands for, or nil. Built-in functions are not entities.
func (c *checker) lookup(symbol token.Symbol) *entity {
	if e := c.ordinary.find(symbol).entity; e != nil {
		return e
	}
	name := c.text(symbol)
	if c.inLibrary && strings.HasPrefix(name, privatePrefix) {
		c.library.declare(name)
		return c.ordinary.find(symbol).entity
	}
	e := c.predeclared(name)
	if e != nil {
		c.ordinary.bindings[symbol] = binding{e, predeclaredScope}
	}
	return e
}

func (c *checker) isPredeclaredType(symbol token.Symbol) bool {
	name := c.text(symbol)
	if c.inLibrary && strings.HasPrefix(name, privatePrefix) {
		text, _ := builtins.Declaration(name)
		return strings.HasPrefix(text, "typedef")
	}
	e := c.predeclared(name)
	return e != nil && e.typ != nil
}

func (c *checker) predeclared(name string) *entity {
	if t := types.Predeclared(name); t != nil {
		return &entity{typ: t}
	}
	if c.Version < 200 && !c.inLibrary {
		return nil
	}
	if t := types.PredeclaredSince20(name); t != nil {
		return &entity{typ: t}
	}
	switch name {
	case "memory_order", "memory_scope", "atomic_flag":
		return &entity{typ: types.Int.Named(name, 0)}
	case "atomic_int", "atomic_uint", "atomic_long", "atomic_ulong", "atomic_half", "atomic_float", "atomic_double",
		"atomic_size_t", "atomic_ptrdiff_t", "atomic_intptr_t", "atomic_uintptr_t":
		return &entity{typ: types.Predeclared(strings.TrimPrefix(name, "atomic_")).Named(name, 0)}
	}
	for _, constant := range memoryConstants {
		if constant.name == name {
			return &entity{constant: integer(types.Int, constant.value, syntax.At(source.NoPos))}
		}
	}
	return nil
}

var memoryConstants = [...]struct {
	name  string
	value int64
}{
	{"memory_order_relaxed", 0}, {"memory_order_acquire", 2}, {"memory_order_release", 3},
	{"memory_order_acq_rel", 4}, {"memory_order_seq_cst", 5},
	{"memory_scope_work_item", 0}, {"memory_scope_work_group", 1}, {"memory_scope_device", 2},
	{"memory_scope_all_svm_devices", 3}, {"memory_scope_all_devices", 3}, {"memory_scope_sub_group", 4},
}
