package builtins

import "strings"

// clause is "T in float double", or with several variables "NAME:OP in add:+ sub:-".
type clause struct {
	variables []string
	words     string
}

func parseClause(text string) clause {
	variables, words, _ := strings.Cut(text, " in ")
	return clause{strings.Split(strings.TrimSpace(variables), ":"), words}
}

// values returns what the clause's words stand for. They may use the variables of earlier clauses.
func (c clause) values(outer *binding) []string {
	return appendValues(make([]string, 0, 12), outer.expand(c.words))
}

func appendValues(values []string, words string) []string {
	for word := range strings.FieldsSeq(words) {
		if list, ok := find(library().lists, word); ok {
			values = appendValues(values, list)
		} else {
			values = appendTypes(values, word)
		}
	}
	return values
}

// binding is a list of variables with their values. Overloads share its tail; nil is the empty list.
type binding struct {
	variable, value string
	outer           *binding
}

// eachBinding visits every combination of the clauses' values, and before it each of its partial
// combinations. Where visit returns false, the combinations that extend that one are skipped.
func eachBinding(clauses []clause, outer *binding, visit func(b *binding, complete bool) bool) {
	if !visit(outer, len(clauses) == 0) || len(clauses) == 0 {
		return
	}
	tuples := clauses[0].values(outer)
	storage := make([]binding, 0, len(tuples)*len(clauses[0].variables))
	for _, tuple := range tuples {
		b := outer
		for _, variable := range clauses[0].variables {
			var value string
			value, tuple, _ = strings.Cut(tuple, ":")
			if value == "''" {
				value = ""
			}
			storage = append(storage, binding{variable, strings.ReplaceAll(value, "~", " "), b})
			b = &storage[len(storage)-1]
		}
		eachBinding(clauses[1:], b, visit)
	}
}

// expand replaces the variables in text. An unknown one ends the text, which the compiler then rejects.
func (b *binding) expand(text string) string {
	expanded, _ := b.expandPrefix(text)
	return expanded
}

// expandPrefix replaces the variables in text, up to the first that has no value yet.
func (b *binding) expandPrefix(text string) (expanded string, whole bool) {
	literal, rest, found := strings.Cut(text, "$")
	if !found {
		return text, true
	}
	out := make([]byte, 0, 128)
	for found {
		out = append(out, literal...)
		value, after, ok := b.reference(rest)
		switch {
		case !ok:
			return string(out), false
		case len(out) == 0 && after == "":
			return value, true
		}
		out = append(out, value...)
		literal, rest, found = strings.Cut(after, "$")
	}
	return string(append(out, literal...)), true
}

// maySpell reports whether pattern gives name, or still may once all its variables have values.
func (b *binding) maySpell(pattern, name string) bool {
	for pattern != "" {
		piece, rest := pattern[:1], pattern[1:]
		if piece == "$" {
			var known bool
			if piece, rest, known = b.reference(rest); !known {
				return true
			}
		}
		if !strings.HasPrefix(name, piece) {
			return false
		}
		pattern, name = rest, name[len(piece):]
	}
	return name == ""
}

// reference evaluates the "T", "T.unsigned.scalar" or "{T.sign}" at the start of text.
func (b *binding) reference(text string) (value, rest string, ok bool) {
	if inner, braced := strings.CutPrefix(text, "{"); braced {
		value, rest, ok = b.reference(inner)
		return value, strings.TrimPrefix(rest, "}"), ok
	}
	variable, rest := cutLetters(text, 'A', 'Z')
	for b != nil && b.variable != variable {
		b = b.outer
	}
	if b == nil {
		return "", "", false
	}
	value = b.value
	for strings.HasPrefix(rest, ".") {
		name, after := cutLetters(rest[1:], 'a', 'z')
		related, ok := property(value, name)
		if !ok {
			break
		}
		value, rest = related, after
	}
	return value, rest, true
}

func cutLetters(text string, first, last byte) (letters, rest string) {
	n := 0
	for n < len(text) && text[n] >= first && text[n] <= last {
		n++
	}
	return text[:n], text[n:]
}
