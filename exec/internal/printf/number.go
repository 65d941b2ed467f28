package printf

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weftcl/weft/internal/ir"
)

// Go's fmt differs from C in many corners: %#o and %#x of zero, the sign flags, %g, %a, infinities.

func (s spec) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case s.plus:
		return "+"
	case s.space:
		return " "
	}
	return ""
}

func (s spec) cased(text string) string {
	if s.conversion < 'a' {
		return strings.ToUpper(text)
	}
	return text
}

func (p *printer) integer(s spec, t ir.Type, bits uint64) {
	if s.bits == 0 && !s.vector {
		s.bits = 32
	}
	if s.bits != 0 && s.bits < t.Bits() {
		t = ir.Int(s.bits)
	}
	magnitude, prefix, base := t.Wrap(bits), "", 10
	switch s.conversion {
	case 'd', 'i':
		n := t.Signed(bits)
		magnitude, prefix = uint64(max(n, -n)), s.sign(n < 0)
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; s.alternate && magnitude != 0 {
			prefix = "0x"
		}
	}
	digits := strconv.FormatUint(magnitude, base)
	if magnitude == 0 && s.precision == 0 {
		digits = ""
	}
	leadingZeros := max(s.precision-len(digits), 0)
	if base == 8 && s.alternate && leadingZeros == 0 && !strings.HasPrefix(digits, "0") {
		prefix = "0"
	}
	p.pad(s, field{prefix: s.cased(prefix), leadingZeros: leadingZeros, body: s.cased(digits)}, s.zero && s.precision < 0)
}

// floatOf reads a lane by its size alone, since a half is an I16.
func floatOf(t ir.Type, bits uint64) float64 {
	switch t.Bits() {
	case 16:
		return float64(ir.HalfToFloat(uint16(bits)))
	case 32:
		return ir.F32.Float(bits)
	}
	return math.Float64frombits(bits)
}

// exactDigits is a precision that shows any double in full: the smallest is 2^-1074.
const exactDigits = 1074

func (p *printer) float(s spec, x float64) {
	prefix, conversion := s.sign(math.Signbit(x)), s.conversion|('a'-'A')
	if s.precision < 0 && conversion != 'a' {
		s.precision = 6
	}
	trailingZeros := max(s.precision-exactDigits, 0)
	s.precision -= trailingZeros
	var mantissa, exponent string
	switch x = math.Abs(x); {
	case math.IsNaN(x):
		p.pad(s, field{prefix: prefix, body: s.cased("nan")}, false)
		return
	case math.IsInf(x, 1):
		p.pad(s, field{prefix: prefix, body: s.cased("inf")}, false)
		return
	case conversion == 'f':
		mantissa = strconv.FormatFloat(x, 'f', s.precision, 64)
	case conversion == 'e':
		mantissa, exponent = scientific(x, s.precision)
	case conversion == 'g':
		mantissa, exponent = general(x, max(s.precision, 1))
		if !s.alternate {
			mantissa, trailingZeros = trimFraction(mantissa), 0
		}
	default:
		prefix += "0x"
		mantissa, exponent = hexadecimal(x, s.precision)
	}
	if s.alternate && !strings.Contains(mantissa, ".") {
		mantissa += "."
	}
	p.pad(s, field{prefix: s.cased(prefix), body: s.cased(mantissa), trailingZeros: trailingZeros, suffix: s.cased(exponent)}, s.zero)
}

func scientific(x float64, precision int) (mantissa, exponent string) {
	text := strconv.FormatFloat(x, 'e', precision, 64)
	e := strings.IndexByte(text, 'e')
	return text[:e], text[e:]
}

func general(x float64, digits int) (mantissa, exponent string) {
	mantissa, exponent = scientific(x, digits-1)
	if power, _ := strconv.Atoi(exponent[1:]); power >= -4 && power < digits {
		return strconv.FormatFloat(x, 'f', digits-1-power, 64), ""
	}
	return mantissa, exponent
}

func trimFraction(mantissa string) string {
	if !strings.Contains(mantissa, ".") {
		return mantissa
	}
	return strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
}

// hexadecimal follows glibc where C leaves a choice: a denormal starts with 0, and rounding may carry to a 2.
func hexadecimal(x float64, precision int) (mantissa, exponent string) {
	const fractionBits, fractionDigits, bias = 52, 13, 1023
	bits := math.Float64bits(x)
	significand, power := bits&(1<<fractionBits-1), 0
	if biased := int(bits >> fractionBits); biased > 0 {
		significand, power = significand|1<<fractionBits, biased-bias
	} else if x != 0 {
		power = 1 - bias
	}
	kept := fractionDigits
	if precision >= 0 && precision < fractionDigits {
		kept = precision
		dropped := 4 * (fractionDigits - kept)
		significand = (significand + 1<<(dropped-1) - 1 + significand>>dropped&1) >> dropped
	}
	digits := fmt.Sprintf("%0*x", kept+1, significand)
	mantissa = digits[:1] + "." + digits[1:] + strings.Repeat("0", max(precision-kept, 0))
	if precision <= 0 {
		mantissa = trimFraction(mantissa)
	}
	return mantissa, fmt.Sprintf("p%+d", power)
}
