package preprocess

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/internal/feature"
)

// predefine makes the predefined macro of a name, or returns nil.
func (p *Preprocessor) predefine(symbol token.Symbol) *macro {
	name := p.names.Text(symbol)
	if m := computedMacro(name); m != nil {
		m.Name, m.predefined = name, true
		return m
	}
	definition := p.definition(name)
	if definition == "" {
		return nil
	}
	l := p.libraryLexer(definition)
	m := p.readMacro(&l, token.Token{Text: symbol})
	m.predefined = true
	return m
}

// definition returns what would follow name in its #define, or "".
func (p *Preprocessor) definition(name string) string {
	if name == "__kernel_exec" || name == "kernel_exec" {
		return "(X, typen) __kernel __attribute__((work_group_size_hint(X, 1, 1))) __attribute__((vec_type_hint(typen)))"
	}
	if name == "ATOMIC_VAR_INIT" && p.Version >= 200 {
		return "(value) (value)"
	}
	body := p.configured(name)
	if body == "" {
		body = constant(name)
	}
	if body != "" {
		return " " + body
	}
	if strings.HasPrefix(name, "_") {
		return targetMacro(name)
	}
	return ""
}

// configured returns the body of a macro that depends on options or on the feature table.
func (p *Preprocessor) configured(name string) string {
	switch {
	case name == "__OPENCL_C_VERSION__":
		return strconv.Itoa(p.Version)
	case name == "ATOMIC_FLAG_INIT" && p.Version >= 200:
		return "0"
	case (name == "__FAST_RELAXED_MATH__" || name == "__FAST_MATH__") && p.FastRelaxedMath,
		name == "__IMAGE_SUPPORT__" && feature.Has("__opencl_c_images"),
		strings.HasPrefix(name, "cl_") && offers(feature.LanguageExtension, name),
		strings.HasPrefix(name, "__opencl_c_") && (p.Version >= 200 || p.scope == &p.library) && offers(feature.LanguageFeature, name):
		return "1"
	case strings.HasPrefix(name, "CL") && (p.Version >= 200 || p.scope == &p.library):
		body, _ := search(runtimeConstants[:], name)
		return body
	}
	return ""
}

func offers(kind feature.Kind, name string) bool {
	return slices.ContainsFunc(feature.Of(kind), func(f feature.Feature) bool { return f.Name == name })
}

// computedMacro returns a macro whose value depends on where it is used, or on its operand.
func computedMacro(name string) *macro {
	switch name {
	case "__LINE__":
		return &macro{compute: func(p *Preprocessor, name token.Token) token.Token {
			return p.numberToken(p.place(name.Pos).Line)
		}}
	case "__FILE__", "__FILE_NAME__":
		return &macro{compute: func(p *Preprocessor, use token.Token) token.Token {
			file := p.place(use.Pos).Name
			p.spend(use.Pos, len(file))
			if name == "__FILE_NAME__" {
				file = file[strings.LastIndexAny(file, `/\`)+1:]
			}
			return makeToken(p.names, token.String, `"`+escape(file)+`"`)
		}}
	case "__COUNTER__":
		return &macro{compute: func(p *Preprocessor, _ token.Token) token.Token {
			p.counter++
			return p.numberToken(p.counter - 1)
		}}
	case "__INCLUDE_LEVEL__":
		return &macro{compute: func(p *Preprocessor, _ token.Token) token.Token {
			return p.numberToken(len(p.inputs) - 1)
		}}
	}
	return operatorMacro(name)
}

// operatorMacro returns __has_include, or another of the macros that ask what the compiler offers.
func operatorMacro(name string) *macro {
	switch name {
	case "__has_include", "__has_include_next":
		return queryMacro(func(p *Preprocessor, operand []token.Token, pos source.Pos) bool {
			file, quoted := p.headerName(operand, pos)
			if file == "" {
				return false
			}
			skip := 0
			if name == "__has_include_next" {
				skip = p.input.searched
			}
			h, _ := p.find(file, quoted, skip, pos)
			return h != nil
		})
	case "__has_builtin":
		return nameQueryMacro(func(p *Preprocessor, name string) bool { return p.Has != nil && p.Has(HasBuiltin, name) })
	case "__has_attribute":
		return nameQueryMacro(func(p *Preprocessor, name string) bool { return p.Has != nil && p.Has(HasAttribute, plain(name)) })
	case "__has_feature", "__has_extension":
		return nameQueryMacro(func(p *Preprocessor, name string) bool { return p.hasFeature(plain(name)) })
	case "__has_c_attribute":
		return nameQueryMacro(func(p *Preprocessor, name string) bool {
			return p.Has != nil && p.Has(HasAttribute, plain(name[strings.LastIndexByte(name, ':')+1:]))
		})
	case "__is_identifier":
		return queryMacro(func(p *Preprocessor, operand []token.Token, _ source.Pos) bool {
			return len(operand) == 1 && operand[0].Kind == token.Ident && p.names.KindOf(operand[0].Text) == token.Ident
		})
	case "__has_cpp_attribute", "__has_declspec_attribute", "__has_warning":
		return nameQueryMacro(func(*Preprocessor, string) bool { return false })
	}
	return nil
}

// hasFeature knows clang's names for what the language has beyond C99.
func (p *Preprocessor) hasFeature(name string) bool {
	switch name {
	case "c_alignas", "c_alignof", "c_generic_selections", "c_static_assert", "c_attributes", "c_fixed_enum", "cxx_fixed_enum",
		"cxx_binary_literals", "attribute_overloadable", "attribute_ext_vector_type", "attribute_deprecated_with_message",
		"attribute_unused_on_fields", "enumerator_attributes", "statement_attributes_with_gnu_syntax", "nullability":
		return true
	}
	return name == "blocks" && p.Version >= 200
}

// plain turns __name__ into name.
func plain(name string) string {
	if len(name) > 4 && strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__") {
		return name[2 : len(name)-2]
	}
	return name
}

// queryMacro returns a macro of one operand that yields 1 or 0.
func queryMacro(answer func(p *Preprocessor, operand []token.Token, pos source.Pos) bool) *macro {
	m := &macro{isFunction: true, params: []token.Symbol{token.None}}
	m.compute = func(p *Preprocessor, name token.Token) token.Token {
		var c call
		holds := p.readArguments(&c, m, name) && answer(p, c.written, name.Pos)
		return p.numberToken(int(truth(holds).bits))
	}
	return m
}

func nameQueryMacro(answer func(p *Preprocessor, name string) bool) *macro {
	return queryMacro(func(p *Preprocessor, operand []token.Token, pos source.Pos) bool {
		return answer(p, p.join(operand, pos, false))
	})
}

func (p *Preprocessor) numberToken(n int) token.Token {
	return makeToken(p.names, token.Number, strconv.Itoa(n))
}

func (p *Preprocessor) place(pos source.Pos) source.Place {
	file, offset := p.log.Set.Locate(pos)
	return file.Place(offset)
}
