package token

// Symbol is an interned spelling. Symbols are dense, so macros and scopes are slices indexed by them.
type Symbol uint32

// None is the empty spelling.
const None Symbol = 0

// Table interns the spellings of one compilation.
type Table struct {
	symbols map[string]Symbol
	texts   []string
	kinds   []Kind
}

// NewTable returns a table that holds only None.
func NewTable() *Table {
	const usual = 256
	t := &Table{make(map[string]Symbol, usual), make([]string, 0, usual), make([]Kind, 0, usual)}
	t.Intern("")
	return t
}

// Intern returns the symbol for text, which it keeps without a copy.
func (t *Table) Intern(text string) Symbol {
	s, ok := t.symbols[text]
	if !ok {
		s = Symbol(len(t.texts))
		t.symbols[text] = s
		t.texts, t.kinds = append(t.texts, text), append(t.kinds, Ident)
	}
	return s
}

// Len bounds the symbols so far.
func (t *Table) Len() int { return len(t.texts) }

// Text returns the spelling of s.
func (t *Table) Text(s Symbol) string { return t.texts[s] }

// Spelling returns the text of any token.
func (t *Table) Spelling(tok Token) string {
	if tok.Text == None {
		return tok.Kind.String()
	}
	return t.texts[tok.Text]
}

// Reserve makes name a keyword: streams made from now on give it this kind in place of Ident.
func (t *Table) Reserve(name string, kind Kind) {
	s := t.Intern(name)
	t.kinds[s] = kind
}

// KindOf returns the kind of a name: Ident, unless it is reserved.
func (t *Table) KindOf(name Symbol) Kind { return t.kinds[name] }
