package printf

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/ir"
)

const (
	// maxField bounds widths and precisions. C promises only 4095 characters for a conversion.
	maxField = 1 << 16
	maxText  = 64 * feature.PrintfBufferSize
)

// Memory returns the bytes from an address to the end of their object, or nil if the kernel has no such object.
type Memory func(address uint64) []byte

// Format appends the text of a buffer's records. It survives a buffer that a faulty kernel has spoilt.
func (t *Table) Format(text, buffer []byte, memory Memory) []byte {
	records, p := buffer[word:], printer{text: text, memory: memory}
	var args []argument
	for at, end := int64(0), int64(min(binary.LittleEndian.Uint64(buffer), capacity)); at < end && len(p.text) < maxText; {
		index := binary.LittleEndian.Uint64(records[at:])
		if index >= uint64(len(t.calls)) {
			break
		}
		at, args = at+word, args[:0]
		for _, typ := range t.calls[index].types {
			args = append(args, argument{typ, records[at:]})
			at += padded(typ)
		}
		p.args = args[1:]
		p.print(p.cString(args[0].lane(0)))
	}
	return p.text
}

type argument struct {
	ir.Type
	bytes []byte
}

func (a argument) lane(i int) uint64 { return abi.Decode(a.bytes[i*a.ElemSize():], a.ElemSize()) }

type printer struct {
	text   []byte
	memory Memory
	args   []argument // not yet used
	format []byte     // not yet read
}

func (p *printer) cString(address uint64) []byte {
	text, _, _ := bytes.Cut(p.memory(address), []byte{0})
	return text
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

// print copies a specification that is malformed, or lacks its argument, as it stands.
func (p *printer) print(format []byte) {
	for p.format = format; len(p.format) > 0; {
		rest := p.format
		if !p.accept("%") {
			p.text, p.format = append(p.text, rest[0]), rest[1:]
			continue
		}
		s := p.spec()
		switch {
		case s.conversion == '%':
			p.text = append(p.text, '%')
		case len(p.args) == 0 || strings.IndexByte("diouxXfFeEgGaAcsp", s.conversion) < 0:
			p.text = append(p.text, rest[:len(rest)-len(p.format)]...)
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
		return max(-maxField, min(n, maxField))
	}
	n := 0
	for ; len(p.format) > 0 && p.format[0]-'0' <= 9; p.format = p.format[1:] {
		n = min(10*n+int(p.format[0]-'0'), maxField)
	}
	return n
}

func (p *printer) convert(s spec, arg argument) {
	for i := range arg.Len() {
		if i > 0 {
			p.text = append(p.text, ',')
		}
		switch bits := arg.lane(i); s.conversion {
		case 'd', 'i', 'o', 'u', 'x', 'X':
			p.integer(s, arg.Type, bits)
		case 'c':
			p.pad(s, "", string([]byte{byte(bits)}), false)
		case 's':
			p.string(s, bits)
		case 'p':
			if bits == 0 {
				p.pad(s, "", "(nil)", false)
			} else {
				p.pad(s, "0x", strconv.FormatUint(bits, 16), s.zero)
			}
		default:
			p.float(s, floatOf(arg.Type, bits))
		}
	}
}

func (p *printer) string(s spec, address uint64) {
	text := p.cString(address)
	if text == nil {
		text = []byte("(null)")
	}
	if s.precision >= 0 {
		text = text[:min(s.precision, len(text))]
	}
	p.pad(s, "", string(text), false)
}

// pad fills the field with spaces at one end, or with zeros between the prefix and the body.
func (p *printer) pad(s spec, prefix, body string, zeros bool) {
	fill := max(s.width-len(prefix)-len(body), 0)
	switch {
	case s.left:
		body += strings.Repeat(" ", fill)
	case zeros:
		prefix += strings.Repeat("0", fill)
	default:
		prefix = strings.Repeat(" ", fill) + prefix
	}
	p.text = append(append(p.text, prefix...), body...)
}
