// Package preprocess is the C99 preprocessor of OpenCL C, with the extensions of clang and GCC that
// kernels use.
//
// Tokens come from a stack of files, and above that from a stack of replacement lists that are being
// rescanned. A macro is disabled while its list is on the stack, and its name, if met then, is marked
// never to expand. Each macro is so on the stack at most once, which is why expansion ends. It may still
// take exponential time, so all work is counted against a limit.
package preprocess

import (
	"strings"
	"unicode/utf8"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/process"
)

// The limits of one compilation. Passing one ends it with an error.
const (
	// MaxSourceBytes bounds the source and its headers, each counted every time that it is read.
	MaxSourceBytes = 256 << 20
	// MaxIncludeDepth bounds includes within includes.
	MaxIncludeDepth = 200
	// MaxIncludes bounds the #include directives that are obeyed.
	MaxIncludes = 1 << 18
	// MaxNesting bounds macro calls within arguments, and operators within operands of #if.
	MaxNesting = 1024
	// MaxMacroParams bounds the parameters of one macro.
	MaxMacroParams = 1024
	// MaxExpansion bounds the work of expanding macros, in tokens copied and bytes of new spellings.
	MaxExpansion = 1 << 26
	// MaxTokens bounds the result.
	MaxTokens = 1 << 24
)

// Query is a question that source can ask of the compiler.
type Query uint8

// The queries.
const (
	HasBuiltin   Query = iota // __has_builtin
	HasAttribute              // __has_attribute; the name comes without its surrounding underscores
)

// Define is a -D or -U option.
type Define struct {
	Text   string // NAME, NAME=BODY or NAME(PARAMS)=BODY
	Remove bool
}

// Config is all that preprocessing depends on. The zero value is OpenCL C 1.2 with no files to include.
type Config struct {
	Version         int // as __OPENCL_C_VERSION__ gives it
	FastRelaxedMath bool
	Defines         []Define

	// Headers are files in memory, by clean paths with slashes. They hide those of IncludeDirs.
	Headers     map[string][]byte
	IncludeDirs []string
	// ReadFile reads a header. Its error is fs.ErrNotExist if the search should go on.
	ReadFile func(path string) ([]byte, error)

	Has func(query Query, name string) bool
}

// Preprocessor preprocesses one source, and the library snippets that go with it.
type Preprocessor struct {
	Config
	log   *source.Log
	names *token.Table

	user, library scope
	scope         *scope
	includes

	inputs  []*input
	input   *input // the last of inputs
	frames  []frame
	nesting int
	work    int
	counter int

	openArguments []openArgument // the innermost last
	lastForecast  int            // the work at that time

	// pragmas holds what each pragmaMark stands for, by its position.
	pragmas     map[source.Pos]token.Pragma
	pushed      map[token.Symbol][]*macro
	pack        int
	pushedPacks []int

	spareTokens [][]token.Token
	spareCalls  []*call

	pragmaOperator, defined, variadic, optional token.Symbol
}

// New returns a preprocessor that reports to log.
func New(log *source.Log, names *token.Table, config Config) *Preprocessor {
	if config.Version == 0 {
		config.Version = 120
	}
	return &Preprocessor{
		Config: config, log: log, names: names,
		pragmas: map[source.Pos]token.Pragma{}, pushed: map[token.Symbol][]*macro{},
		includes:       includes{headers: map[location]*header{}, once: map[identity]bool{}},
		pragmaOperator: names.Intern("_Pragma"), defined: names.Intern("defined"), variadic: names.Intern("__VA_ARGS__"),
		optional: names.Intern("__VA_OPT__"),
	}
}

// Unnamed is the name of source that came from no file.
const Unnamed = "<source>"

// Run preprocesses the user's source. It keeps data, which must not change.
func (p *Preprocessor) Run(name string, data []byte) token.Stream {
	return p.collect(&p.user, len(data), func() {
		for _, define := range p.Defines {
			p.applyOption(define)
		}
		p.enter(p.newHeader(location{path: name, embedded: name == Unnamed}, data, source.NoPos), 0, source.NoPos)
	})
}

// Snippet preprocesses library source, in which the user's macros have no effect.
func (p *Preprocessor) Snippet(code string) token.Stream {
	return p.collect(&p.library, len(code), func() {
		p.push(&input{lexer: p.libraryLexer(code), header: &header{}})
	})
}

func (p *Preprocessor) newLexer(content *ir.File, t text, includedAt source.Pos) lexer {
	return lexer{text: t, file: p.log.Set.AddFile(content, includedAt), log: p.log, names: p.names}
}

func (p *Preprocessor) stringLexer(name, code string) lexer {
	return p.newLexer(&ir.File{Name: name, Text: []byte(code)}, translate(code), source.NoPos)
}

func (p *Preprocessor) libraryLexer(code string) lexer {
	l := p.stringLexer("<built-in>", code)
	l.file.Library = true
	return l
}

// stop is the panic that ends a run after an error from which nothing useful could follow.
type stop struct{}

func (p *Preprocessor) fatalf(pos source.Pos, format string, args ...any) {
	p.log.Errorf(pos, format, args...)
	panic(stop{})
}

// collect gathers the tokens of the input that open pushes. After a fatal error it returns none.
func (p *Preprocessor) collect(s *scope, size int, open func()) (stream token.Stream) {
	defer func() {
		if r := recover(); r == (stop{}) {
			stream = token.Stream{Tokens: []token.Token{{}}}
		} else if r != nil {
			panic(r)
		}
	}()
	p.scope, p.inputs, p.frames, p.openArguments, p.nesting = s, p.inputs[:0], p.frames[:0], nil, 0
	open()
	stream.Tokens = make([]token.Token, 0, min(size/3, MaxTokens)+8)
	var flags token.Flags
	for {
		tok := p.next()
		if tok.Text == p.pragmaOperator {
			if tok = p.pragmaExpression(tok); tok.Kind == token.EOF {
				continue
			}
		}
		switch tok.Kind {
		case token.Ident:
			tok.Kind = p.names.KindOf(tok.Text)
		case token.Stray:
			p.reportStray(tok)
			continue
		case pragmaMark:
			pragma := p.pragmas[tok.Pos]
			pragma.Index, flags = len(stream.Tokens), token.AfterPragma
			stream.Pragmas = append(stream.Pragmas, pragma)
			p.spend(tok.Pos, pragmaCost)
			continue
		}
		tok.Flags, flags = tok.Flags|flags, 0
		if stream.Tokens = appendResult(stream.Tokens, tok); tok.Kind == token.EOF {
			return stream
		}
		if len(stream.Tokens) > MaxTokens {
			p.refuseTokens(tok.Pos)
		}
	}
}

// appendResult spares a long stream the many copies of append, which grows large slices by a quarter.
func appendResult(tokens []token.Token, tok token.Token) []token.Token {
	if len(tokens) == cap(tokens) {
		process.CheckHeap()
		tokens = append(make([]token.Token, 0, min(4*len(tokens), MaxTokens)+1), tokens...)
	}
	return append(tokens, tok)
}

func (p *Preprocessor) reportStray(tok token.Token) {
	spelling := p.names.Text(tok.Text)
	switch c, _ := utf8.DecodeRuneInString(spelling); {
	case c == '"' || c == '\'' || c == 'L':
		p.log.Errorf(tok.Pos, "missing terminating %c character", strings.TrimPrefix(spelling, "L")[0])
	case !utf8.ValidString(spelling):
		p.log.Errorf(tok.Pos, "unexpected byte 0x%02X: outside comments and strings, source must be ASCII or UTF-8", spelling[0])
	default:
		p.log.Errorf(tok.Pos, "unexpected character %#U", c)
	}
	p.stopIfFull()
}

func (p *Preprocessor) stopIfFull() {
	if p.log.Full() {
		panic(stop{})
	}
}

// spend counts work against MaxExpansion.
func (p *Preprocessor) spend(pos source.Pos, work int) {
	if p.work += work; p.work > MaxExpansion {
		p.refuseExpansion(pos)
	}
	if p.work-p.lastForecast > forecastInterval {
		p.lastForecast = p.work
		p.forecastMacros(pos)
	}
}

func (p *Preprocessor) refuseTokens(pos source.Pos) {
	p.fatalf(pos, "the program has more than the limit of %d tokens after preprocessing", MaxTokens)
}

func (p *Preprocessor) refuseExpansion(pos source.Pos) {
	p.fatalf(pos, "macro expansion exceeds the limit of %d tokens", MaxExpansion)
}

// descend counts one level of recursion against MaxNesting. The caller decrements p.nesting afterwards.
func (p *Preprocessor) descend(pos source.Pos, what string) {
	p.nesting++
	if p.nesting > MaxNesting {
		p.fatalf(pos, "%s nested deeper than the limit of %d", what, MaxNesting)
	}
}
