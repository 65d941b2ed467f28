package printf

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/internal/ir"
)

type argument struct {
	ir.Type
	bytes []byte
}

func (a argument) lane(i int) uint64 { return abi.Decode(a.bytes[i*a.ElemSize():], a.ElemSize()) }

// printer formats one call.
type printer struct {
	output
	memory abi.Memory
	all    []argument
	args   []argument // not yet used
	format []byte     // not yet read
}

// spec is a conversion specification.
type spec struct {
	left, plus, space, alternate, zero bool
	width                              int
	precision                          int // negative if absent
	vector                             bool
	bits                               int // of an integer, by the length modifier; 0 if absent
	conversion                         byte
}

// maxField is the largest width or precision, as in C. The margin lets the parts of a field be added up.
const maxField = min(math.MaxInt32, math.MaxInt/16)

// print copies a specification that is malformed, lacks its argument or exceeds maxField, as it stands.
func (p *printer) print(format []byte) {
	for p.format = format; len(p.format) > 0; {
		rest := p.format
		if !p.accept("%") {
			plain, _, _ := bytes.Cut(rest, []byte("%"))
			put(&p.output, plain)
			p.format = rest[len(plain):]
			continue
		}
		s := p.spec()
		switch {
		case s.conversion == '%':
			put(&p.output, "%")
		case len(p.args) == 0 || strings.IndexByte("diouxXfFeEgGaAcsp", s.conversion) < 0:
			put(&p.output, rest[:len(rest)-len(p.format)])
		case max(s.width, s.precision) > maxField:
			put(&p.output, rest[:len(rest)-len(p.format)])
			p.args, p.failed = p.args[1:], true
		default:
			p.convert(s, p.args[0])
			p.args = p.args[1:]
		}
	}
}

func (p *printer) accept(prefix string) (found bool) {
	p.format, found = bytes.CutPrefix(p.format, []byte(prefix))
	return found
}

// spec = flags [width] ["." precision] ["v" lanes] [length] conversion
func (p *printer) spec() spec {
	rest := bytes.TrimLeft(p.format, "-+ #0")
	flags := p.format[:len(p.format)-len(rest)]
	has := func(flag byte) bool { return bytes.IndexByte(flags, flag) >= 0 }
	s := spec{left: has('-'), plus: has('+'), space: has(' '), alternate: has('#'), zero: has('0'), precision: -1}
	p.format = rest
	if s.width = p.number(); s.width < 0 {
		s.left, s.width = true, -s.width
	}
	if p.accept(".") {
		s.precision = p.number()
	}
	if s.vector = p.accept("v"); s.vector {
		p.number() // the argument knows its length
	}
	switch {
	case p.accept("hh"):
		s.bits = 8
	case p.accept("hl"):
		s.bits = 32
	case p.accept("h"):
		s.bits = 16
	case p.accept("ll"), p.accept("l"), p.accept("z"), p.accept("t"):
		s.bits = 64
	}
	if len(p.format) > 0 {
		s.conversion, p.format = p.format[0], p.format[1:]
	}
	return s
}

// number = digits | "*"
func (p *printer) number() int {
	if len(p.args) > 0 && p.accept("*") {
		n := int(int32(p.args[0].lane(0)))
		p.args = p.args[1:]
		return max(-maxField-1, n)
	}
	n := 0
	for ; len(p.format) > 0 && p.format[0]-'0' <= 9; p.format = p.format[1:] {
		n = min(10*n+int(p.format[0]-'0'), maxField+1)
	}
	return n
}

func (p *printer) convert(s spec, arg argument) {
	for i := range arg.Len() {
		if i > 0 {
			put(&p.output, ",")
		}
		switch bits := arg.lane(i); s.conversion {
		case 'd', 'i', 'o', 'u', 'x', 'X':
			p.integer(s, arg.Type, bits)
		case 'c':
			p.pad(s, field{body: string([]byte{byte(bits)})}, false)
		case 's':
			p.string(s, bits)
		case 'p':
			if bits == 0 {
				p.pad(s, field{body: "(nil)"}, false)
			} else {
				p.pad(s, field{prefix: "0x", body: strconv.FormatUint(bits, 16)}, s.zero)
			}
		default:
			p.float(s, floatOf(arg.Type, bits))
		}
	}
}

func (p *printer) string(s spec, address uint64) {
	limit := math.MaxInt
	if s.precision >= 0 {
		limit = s.precision
	}
	text := p.memory.String(address, limit)
	if text == nil {
		const null = "(null)"
		text = []byte(null[:min(limit, len(null))])
	}
	p.pad(s, field{text: text}, false)
}

// field is the result of a conversion, in order. Runs of zeros are only counted, since they may be very long.
type field struct {
	prefix        string
	leadingZeros  int
	body          string
	text          []byte // in the kernel's memory
	trailingZeros int
	suffix        string
}

// pad puts a field, filled to its width with spaces at one end, or with zeros after the prefix.
func (p *printer) pad(s spec, f field, withZeros bool) {
	room := max(s.width-len(f.prefix)-f.leadingZeros-len(f.body)-len(f.text)-f.trailingZeros-len(f.suffix), 0)
	switch {
	case s.left:
		defer p.fill(spaces, room)
	case withZeros:
		f.leadingZeros += room
	default:
		p.fill(spaces, room)
	}
	put(&p.output, f.prefix)
	p.fill(zeros, f.leadingZeros)
	put(&p.output, f.body)
	put(&p.output, f.text)
	p.fill(zeros, f.trailingZeros)
	put(&p.output, f.suffix)
}
