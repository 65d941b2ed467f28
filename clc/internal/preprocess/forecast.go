package preprocess

import (
	"slices"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/token"
)

// A macro that doubles fifty times would take seconds and gigabytes to reach MaxExpansion. So an expansion
// that is getting long is forecast from the definitions, and refused at once if it is bound to pass the limit.
// The forecast leaves out whatever another macro might drop: operands of # and ##, variable arguments,
// and parentheses that follow anything that could turn into a macro's name.

// forecastInterval is the work between forecasts, and the length from which an argument is worth one.
const forecastInterval = 1 << 18

// yield is the least that one use of a macro comes to. Each figure stops just past MaxExpansion.
type yield struct {
	work, tokens int64   // apart from its arguments
	copies       []int64 // of each argument in the result
}

func bounded(n int64) int64 { return min(n, MaxExpansion+1) }

// openArgument is an argument that is being expanded.
type openArgument struct {
	macro *macro
	param int32
}

type forecast struct {
	*Preprocessor
	yields map[*macro]*yield // nil for a macro that is being expanded, and so disabled
}

func (p *Preprocessor) newForecast() forecast {
	f := forecast{p, map[*macro]*yield{}}
	for _, frame := range p.frames {
		f.yields[frame.macro] = nil
	}
	return f
}

// forecastMacros refuses the macros that are being expanded, if one of them cannot end within the limits.
func (p *Preprocessor) forecastMacros(pos source.Pos) {
	f := p.newForecast()
	for _, frame := range slices.Backward(p.frames) {
		if frame.macro == nil {
			continue
		}
		delete(f.yields, frame.macro)
		if y := f.yieldOf(frame.macro); max(y.work, y.tokens) > MaxExpansion {
			p.refuseExpansion(pos)
		}
	}
	if len(p.frames) > 0 && p.frames[0].macro != nil && f.yields[p.frames[0].macro].tokens > MaxTokens {
		p.refuseTokens(pos)
	}
}

// forecastArguments refuses the calls around an argument of some length, if they would copy it too often.
func (p *Preprocessor) forecastArguments(pos source.Pos, length int64) {
	f := p.newForecast()
	for _, open := range slices.Backward(p.openArguments) {
		y := f.yieldOf(open.macro)
		if y == nil {
			return
		}
		if length *= y.copies[open.param]; length > MaxExpansion {
			p.refuseExpansion(pos)
		}
	}
}

func (f forecast) yieldOf(m *macro) *yield {
	y, known := f.yields[m]
	if !known {
		f.yields[m] = nil
		y = &yield{work: int64(len(m.parts)) + expansionCost, copies: make([]int64, len(m.params))}
		f.add(y, m.parts, 1, 0)
		f.yields[m] = y
	}
	return y
}

// add counts some parts of a body, of which the result has so many copies.
func (f forecast) add(y *yield, parts []part, copies int64, nesting int) {
	for len(parts) > 0 && copies > 0 && nesting < MaxNesting {
		head, rest := parts[0], parts[1:]
		var m *macro
		if head.kind == token.Ident && head.use == useToken {
			m = f.lookup(head.text)
		}
		switch {
		case head.use == useOptional || head.use == useOptionalStringified:
			rest = rest[head.param:]
		case head.glued || len(rest) > 0 && rest[0].glued:
		case head.use == useExpanded:
			y.copies[head.param] = bounded(y.copies[head.param] + copies)
		case m != nil:
			rest = f.addUse(y, m, rest, copies, nesting)
		case head.use == useToken:
			y.tokens, parts = bounded(y.tokens+copies), rest
			continue
		}
		for parts = rest; startsWithParen(parts); {
			_, parts = splitArguments(parts)
		}
	}
}

// addUse counts a use of m, and returns what follows it.
func (f forecast) addUse(y *yield, m *macro, rest []part, copies int64, nesting int) []part {
	var arguments [][]part
	if m.isFunction {
		if !startsWithParen(rest) {
			return rest
		}
		arguments, rest = splitArguments(rest)
	}
	used := f.yieldOf(m)
	if used == nil {
		return rest
	}
	y.work, y.tokens = bounded(y.work+used.work), bounded(y.tokens+copies*used.tokens)
	// Otherwise commas that come from parameters may move the arguments.
	if !m.isVariadic && len(arguments) == len(m.params) {
		for i, argument := range arguments {
			f.add(y, argument, bounded(copies*used.copies[i]), nesting+1)
		}
	}
	return rest
}

func startsWithParen(parts []part) bool { return len(parts) > 0 && parts[0].isToken(token.LParen) }

func (p part) isToken(kind token.Kind) bool { return p.use == useToken && p.kind == kind }

// splitArguments reads from a '(' to its match. It returns nothing if the body ends first.
func splitArguments(parts []part) (arguments [][]part, rest []part) {
	start, depth := 1, 0
	for i := 0; i < len(parts); i++ {
		switch p := parts[i]; {
		case p.use == useOptional || p.use == useOptionalStringified:
			i += int(p.param)
		case p.isToken(token.LParen):
			depth++
		case p.isToken(token.Comma) && depth == 1:
			arguments, start = append(arguments, parts[start:i]), i+1
		case p.isToken(token.RParen):
			depth--
			if depth == 0 {
				return append(arguments, parts[start:i]), parts[i+1:]
			}
		}
	}
	return nil, nil
}
