package spirv

import (
	"fmt"
	"slices"
	"sync"

	"github.com/weftcl/weft/internal/ir"
)

// rule says how to read an instruction.
type rule[Action any] struct {
	opcode uint16
	name   string
	action Action
}

// The actions.
type (
	// declaration reads an instruction that is outside all functions.
	declaration = func(*reader)
	// statement translates an instruction of a block.
	statement = func(*function)
	// expression translates an instruction that has a result, from the operands that follow its type and its ID.
	expression = func(f *function, t *dataType) *ir.Value
)

type ruleSet struct {
	declarations map[uint16]declaration
	statements   map[uint16]statement
	expressions  map[uint16]expression
	names        map[uint16]string
}

var allRules = sync.OnceValue(func() *ruleSet {
	s := &ruleSet{names: map[uint16]string{}}
	s.declarations = index(s, moduleDeclarations(), typeDeclarations(), constantDeclarations())
	s.statements = index(s, functionStatements(), flowStatements(), memoryStatements(), atomicStatements(),
		imageStatements(), groupStatements(), pipeStatements(), enqueueStatements())
	s.expressions = index(s, functionExpressions(), arithmeticExpressions(), comparisons(), conversions(), compositeExpressions(),
		memoryExpressions(), atomicExpressions(), imageExpressions(), groupExpressions(), pipeExpressions(), enqueueExpressions())
	return s
})

func index[Action any](s *ruleSet, tables ...[]rule[Action]) map[uint16]Action {
	rules := slices.Concat(tables...)
	actions := make(map[uint16]Action, len(rules))
	for _, rule := range rules {
		actions[rule.opcode], s.names[rule.opcode] = rule.action, rule.name
	}
	return actions
}

func (s *ruleSet) name(opcode uint16) string {
	if name, ok := s.names[opcode]; ok {
		return "Op" + name
	}
	return fmt.Sprint("opcode ", opcode)
}

// failUnexpected reports an instruction that has no rule where it stands.
func (r *reader) failUnexpected(where string) {
	if _, known := r.rules.names[r.opcode(r.at)]; known {
		r.failf("the instruction cannot stand %s", where)
	}
	r.failf("the instruction is not one that Weft's capabilities include")
}

func ignore[T any](T) {}
