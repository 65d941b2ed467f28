// Package token defines what the preprocessor hands to the parser.
package token

import "github.com/weftcl/weft/clc/internal/source"

// Token is one token, in 12 bytes that hold no pointer.
type Token struct {
	Kind  Kind
	Flags Flags
	Text  Symbol // the spelling of a name or literal; None for most punctuators
	Pos   source.Pos
}

// Flags describe a token's surroundings.
type Flags uint8

// The flags.
const (
	// AfterSpace marks a token that follows white space or a comment.
	AfterSpace Flags = 1 << iota
	// AfterPragma marks a token for which Stream.PragmasBefore has something.
	AfterPragma
	// NoExpand marks a macro's name that was met within that macro's own expansion.
	NoExpand
)

// Kind is the class of a token.
type Kind uint8

// The kinds. A digraph has the kind of the punctuator that it stands for.
const (
	EOF    Kind = iota
	Ident       // any name that is not reserved
	Number      // a preprocessing number, still to be checked
	Char        // with its quotes, escapes and any prefix
	String      // likewise; adjacent strings are not joined
	Stray       // text that is no token of the language; never in a Stream

	LParen
	RParen
	LBracket
	RBracket
	LBrace
	RBrace
	Dot
	Arrow
	Ellipsis
	Comma
	Colon
	Semicolon
	Question
	Inc
	Dec
	Tilde
	Not
	Plus
	Minus
	Star
	Slash
	Percent
	Amp
	Pipe
	Caret
	Shl
	Shr
	AndAnd
	OrOr
	Less
	Greater
	LessEqual
	GreaterEqual
	Equal
	NotEqual
	Assign
	PlusAssign
	MinusAssign
	StarAssign
	SlashAssign
	PercentAssign
	AmpAssign
	PipeAssign
	CaretAssign
	ShlAssign
	ShrAssign
	Hash
	HashHash

	// FirstKeyword and the kinds above it are the parser's to assign, with Table.Reserve.
	FirstKeyword
)

var kindNames = [FirstKeyword]string{
	EOF: "end of input", Ident: "identifier", Number: "number", Char: "character constant",
	String: "string literal", Stray: "stray text",
	LParen: "(", RParen: ")", LBracket: "[", RBracket: "]", LBrace: "{", RBrace: "}",
	Dot: ".", Arrow: "->", Ellipsis: "...", Comma: ",", Colon: ":", Semicolon: ";", Question: "?",
	Inc: "++", Dec: "--", Tilde: "~", Not: "!",
	Plus: "+", Minus: "-", Star: "*", Slash: "/", Percent: "%", Amp: "&", Pipe: "|", Caret: "^",
	Shl: "<<", Shr: ">>", AndAnd: "&&", OrOr: "||",
	Less: "<", Greater: ">", LessEqual: "<=", GreaterEqual: ">=", Equal: "==", NotEqual: "!=",
	Assign: "=", PlusAssign: "+=", MinusAssign: "-=", StarAssign: "*=", SlashAssign: "/=", PercentAssign: "%=",
	AmpAssign: "&=", PipeAssign: "|=", CaretAssign: "^=", ShlAssign: "<<=", ShrAssign: ">>=",
	Hash: "#", HashHash: "##",
}

// String returns the spelling of a punctuator, or the name of any other kind.
func (k Kind) String() string {
	if k >= FirstKeyword {
		return "keyword"
	}
	return kindNames[k]
}

// Precedence returns how tightly k binds as a binary operator: 1 for || up to 10 for *, or else 0.
func (k Kind) Precedence() int {
	switch k {
	case OrOr:
		return 1
	case AndAnd:
		return 2
	case Pipe:
		return 3
	case Caret:
		return 4
	case Amp:
		return 5
	case Equal, NotEqual:
		return 6
	case Less, Greater, LessEqual, GreaterEqual:
		return 7
	case Shl, Shr:
		return 8
	case Plus, Minus:
		return 9
	case Star, Slash, Percent:
		return 10
	}
	return 0
}

// Uncompounded returns Plus for PlusAssign and so on, and EOF if k is no compound assignment.
func (k Kind) Uncompounded() Kind {
	if k < PlusAssign || k > ShrAssign {
		return EOF
	}
	return k - PlusAssign + Plus
}
