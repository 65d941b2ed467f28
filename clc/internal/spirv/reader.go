package spirv

import (
	"fmt"
	"strconv"

	"github.com/weftcl/weft/internal/ir"
)

// Options say how to translate a module.
type Options struct {
	// Separate keeps every exported definition, for linking. Otherwise only kernels are roots.
	Separate bool
	// FastMath relaxes all floating-point operations.
	FastMath bool
}

// reader translates one module.
type reader struct {
	*Module
	Options
	rules *ruleSet

	at   int      // the word at which the instruction in hand starts
	rest []uint32 // its unread operands
	line *ir.Pos  // where it came from

	entities       []*entity // by ID
	hasMemoryModel bool
	entryPoints    []int // their instructions, which are read last
	modes          []int
	strings        []*text
	routines       []*routine
	queue          []*routine // in order of first use
	initialData    int64      // spent of MaxInitialData
	lineBytes      int        // spent of maxLineBytes
	staticBytes    int64      // of all variables outside functions
	library        library
	out            *ir.Module
}

// entity is what is known of an ID.
type entity struct {
	id          uint32
	name        string
	decorations []decoration
	// meaning is a *dataType, *constant, value, *routine, *label, *text, builtInVariable, instructionSet
	// or decorationGroup. It is nil until the ID is defined.
	meaning any
}

func (e *entity) String() string { return "%" + strconv.Itoa(int(e.id)) }

// displayName is the name for reports.
func (e *entity) displayName() string {
	if e.name == "" {
		return e.String()
	}
	return e.name
}

// failure is the panic that ends a translation.
type failure struct{ error }

// Translate returns the IR of the module, or its first fault.
func (m *Module) Translate(options Options) (module *ir.Module, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			fault, ok := cause.(failure)
			if !ok {
				panic(cause)
			}
			module, err = nil, fault.error
		}
	}()
	r := &reader{Module: m, Options: options, rules: allRules(), library: library{byText: map[string]*adapter{}}, out: &ir.Module{}}
	r.readDeclarations()
	r.addKernels()
	for _, fn := range r.routines {
		if r.Separate && fn.Exported {
			r.use(fn)
		}
	}
	for i := 0; i < len(r.queue); i++ {
		r.translate(r.queue[i])
	}
	r.linkLibrary()
	for _, fn := range r.queue {
		if err := ir.Verify(fn.Func); err != nil {
			r.seek(fn.at)
			r.failf("the function is malformed: %v", err)
		}
	}
	return r.out, nil
}

// seek takes an instruction in hand.
func (r *reader) seek(at int) { r.at, r.rest = at, r.operands(at) }

// failf reports a fault in the instruction in hand. The offset is the one that spirv-dis --offsets prints.
func (r *reader) failf(format string, args ...any) {
	place := fmt.Sprintf("%s at offset %#x", r.rules.name(r.opcode(r.at)), r.at*wordSize)
	if r.line != nil {
		place += " (" + r.line.String() + ")"
	}
	panic(failure{fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...))})
}

func (r *reader) more() bool { return len(r.rest) > 0 }

func (r *reader) word() uint32 {
	if !r.more() {
		r.failf("an operand is missing")
	}
	word := r.rest[0]
	r.rest = r.rest[1:]
	return word
}

// literal reads a number of a scalar type.
func (r *reader) literal(t ir.Type) uint64 {
	bits := uint64(r.word())
	if t.Bits() > 32 {
		bits |= uint64(r.word()) << 32
	}
	return t.Wrap(bits)
}

func (r *reader) string() string {
	var text []byte
	for {
		for word, i := r.word(), 0; i < wordSize; word, i = word>>8, i+1 {
			if byte(word) == 0 {
				return string(text)
			}
			text = append(text, byte(word))
		}
	}
}

// entity reads an ID.
func (r *reader) entity() *entity {
	id := r.word()
	if bound := min(r.words[3], MaxID+1); id == 0 || id >= bound {
		r.failf("the ID %d is not between 0 and the bound of %d", id, bound)
	}
	if missing := int(id) + 1 - len(r.entities); missing > 0 {
		r.entities = append(r.entities, make([]*entity, missing)...)
	}
	if r.entities[id] == nil {
		r.entities[id] = &entity{id: id}
	}
	return r.entities[id]
}

func (r *reader) define(e *entity, meaning any) {
	if e.meaning != nil {
		r.failf("%s is defined twice", e)
	}
	e.meaning = meaning
}

// read reads the ID of a T, which the message calls what.
func read[T any](r *reader, what string) T {
	e := r.entity()
	meaning, ok := e.meaning.(T)
	if !ok {
		r.failMeaning(e, what)
	}
	return meaning
}

func (r *reader) failMeaning(e *entity, what string) {
	if e.meaning == nil {
		r.failf("%s is used before it is defined", e)
	}
	r.failf("%s is not %s", e, what)
}

// choose reads an enumerant, and returns its entry in a list.
func choose[T any](r *reader, what string, list ...T) T {
	n := r.word()
	if n >= uint32(len(list)) {
		r.failf("%d is no %s of OpenCL", n, what)
	}
	return list[n]
}
