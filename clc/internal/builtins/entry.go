package builtins

import (
	"slices"
	"strings"
	"sync"
)

// entry is a run of directive lines, each starting with '@', and the function, declaration or list below them.
type entry struct {
	name       string // a function's may hold variables
	stem       string // of a function's name, up to its first variable
	directives string
	text       string // up to the next entry
}

type index struct{ functions, declarations, lists []*entry }

var library = sync.OnceValue(func() *index {
	var x index
	for _, files := range [][]string{coreFiles(), mathFiles()} {
		for _, file := range files {
			x.add(file)
		}
	}
	return &x
})

// add notes the entries of a file. '@' is no part of OpenCL C, so finding them skips all the code.
func (x *index) add(file string) {
	for start := strings.IndexByte(file, '@'); start >= 0; {
		file = file[start:]
		end := 0
		for file[end] == '@' {
			end += strings.IndexByte(file[end:], '\n') + 1
		}
		e := &entry{directives: file[:end], text: file[end:]}
		file = e.text
		if start = strings.IndexByte(file, '@'); start >= 0 {
			e.text = file[:start]
		}
		switch directive, name, _ := strings.Cut(e.directives[:end-1], " "); directive {
		case "@declare":
			e.name, x.declarations = name, append(x.declarations, e)
		case "@list":
			e.name, x.lists = name, append(x.lists, e)
		default:
			_, e.name = cutName(e.text[:strings.IndexByte(e.text, '(')])
			e.stem, _, _ = strings.Cut(e.name, "$")
			x.functions = append(x.functions, e)
		}
	}
}

// find returns the code of the named declaration or list.
func find(entries []*entry, name string) (string, bool) {
	for _, e := range entries {
		if e.name == name {
			return e.code(), true
		}
	}
	return "", false
}

// cutName splits "global float* p" or "global float *p" into "global float*" and "p".
func cutName(declaration string) (typeName, name string) {
	i := strings.LastIndexByte(declaration, ' ')
	typeName, name = strings.TrimSpace(declaration[:i]), declaration[i+1:]
	if name[0] == '*' {
		return typeName + "*", name[1:]
	}
	return typeName, name
}

// has reports whether the entry carries a directive that takes no arguments.
func (e *entry) has(directive string) bool { return strings.Contains(e.directives, "@"+directive+"\n") }

// code returns the text without the comment that introduces the next entry.
func (e *entry) code() string {
	code := e.text
	for {
		code = strings.TrimRight(code, "\n")
		lastLine := strings.LastIndexByte(code, '\n') + 1
		if !strings.HasPrefix(code[lastLine:], "//") {
			return code + "\n"
		}
		code = code[:lastLine]
	}
}

// mayDefine rules out nearly all entries without reading their directives.
func (e *entry) mayDefine(name string) bool {
	switch {
	case e.name == "$NAME":
		return strings.Contains(e.directives, name)
	case len(e.stem) == len(e.name):
		return name == e.name
	}
	return strings.HasPrefix(name, e.stem)
}

// appendOverloads appends the entry's signatures for name: those it spells out, then those its rules derive.
func (e *entry) appendOverloads(overloads []Overload, name string) []Overload {
	first := len(overloads)
	var pattern *signature
	eachBinding(e.clauses(), nil, func(b *binding, complete bool) bool {
		if !b.maySpell(e.name, name) {
			return false
		}
		if complete {
			if pattern == nil {
				pattern = parseSignature(e.text)
			}
			overloads = append(overloads, Overload{b.expand(pattern.result), pattern.paramsFor(b), name, e, b, nil})
		}
		return true
	})
	if e.has("vectors") {
		overloads = appendVectors(overloads, overloads[first:])
	}
	if e.has("half") {
		overloads = appendHalves(overloads, overloads[first:])
	}
	return overloads
}

// signature holds a function's types, with their variables.
type signature struct {
	result string
	params []string
	// lastName is the last parameter's. A variable in it may add more parameters: "p$REST".
	lastName string
}

func parseSignature(function string) *signature {
	var s signature
	head, list, _ := strings.Cut(function[:strings.IndexByte(function, ')')], "(")
	s.result, _ = cutName(head)
	if list != "void" {
		s.params = strings.Split(list, ",")
	}
	for i, param := range s.params {
		s.params[i], s.lastName = cutName(param)
	}
	return &s
}

func (s *signature) paramsFor(b *binding) []string {
	params := slices.Clone(s.params)
	for i, param := range params {
		params[i] = b.expand(param)
	}
	if _, more, ok := strings.Cut(b.expand(s.lastName), ","); ok {
		for param := range strings.SplitSeq(more, ",") {
			typeName, _ := cutName(param)
			params = append(params, typeName)
		}
	}
	return params
}

// names returns every name that the entry defines.
func (e *entry) names() []string {
	var names []string
	eachBinding(e.clauses(), nil, func(b *binding, _ bool) bool {
		name, whole := b.expandPrefix(e.name)
		if whole {
			names = append(names, name)
		}
		return !whole
	})
	return names
}

// clauses returns what follows each "@for".
func (e *entry) clauses() []clause {
	var clauses []clause
	for line := range strings.Lines(e.directives) {
		if list, ok := strings.CutPrefix(line, "@for "); ok {
			for text := range strings.SplitSeq(list, ";") {
				clauses = append(clauses, parseClause(text))
			}
		}
	}
	return clauses
}
