package array

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weftcl/weft/internal/ir"
)

// A kind is how bits stand for a number.
type kind uint8

const (
	signed kind = iota
	unsigned
	floating
)

// value is a number of any type, held exactly.
type value struct {
	kind kind
	bits uint64 // of an int64, a uint64 or a float64
}

func integer(n int64) value  { return value{signed, uint64(n)} }
func real64(x float64) value { return value{floating, math.Float64bits(x)} }

func (v value) float() float64 {
	switch v.kind {
	case signed:
		return float64(int64(v.bits))
	case unsigned:
		return float64(v.bits)
	}
	return math.Float64frombits(v.bits)
}

func (v value) String() string {
	switch v.kind {
	case signed:
		return strconv.FormatInt(int64(v.bits), 10)
	case unsigned:
		return strconv.FormatUint(v.bits, 10)
	}
	return fmt.Sprint(v.float())
}

// whole returns v as an integer, if it is one of 64 bits.
func (v value) whole() (_ value, ok bool) {
	switch x := v.float(); {
	case v.kind != floating:
		return v, true
	case x != math.Trunc(x) || x < math.MinInt64 || x >= 1<<64:
		return v, false
	case x < 0:
		return integer(int64(x)), true
	default:
		return value{unsigned, uint64(x)}, true
	}
}

// parseValue reads a number as C writes it, but that a leading zero does not mean octal.
func parseValue(text string, n number) (_ value, ok bool) {
	base := 10
	if strings.ContainsAny(text, "xX") {
		base = 0
	}
	if i, err := strconv.ParseInt(text, base, 64); err == nil && (i != 0 || n.kind != floating) { // -0 is a float
		return integer(i), true
	}
	if u, err := strconv.ParseUint(text, base, 64); err == nil {
		return value{unsigned, u}, true
	}
	size := 64
	if n.scalar == "float" {
		size = 32 // which rounds once
	}
	x, err := strconv.ParseFloat(text, size)
	return real64(x), err == nil
}

// number is one scalar within an element.
type number struct {
	scalar       string // its type in OpenCL C
	kind         kind
	signless     bool // it takes values of either sign
	beforeGap    bool // it is the last lane of a vector of 3
	offset, size int
}

func kindOf(scalar string) kind {
	switch scalar {
	case "half", "float", "double":
		return floating
	case "char", "short", "int", "long":
		return signed
	}
	return unsigned
}

// greatest returns the greatest value of an integer.
func (n number) greatest() uint64 {
	if n.kind == signed {
		return math.MaxInt64 >> (64 - 8*n.size)
	}
	return math.MaxUint64 >> (64 - 8*n.size)
}

func (n number) load(element []byte) value {
	var word [8]byte
	copy(word[:], element[n.offset:][:n.size])
	switch bits := binary.LittleEndian.Uint64(word[:]); {
	case n.kind == unsigned:
		return value{unsigned, bits}
	case n.kind == signed:
		unused := 64 - 8*n.size
		return integer(int64(bits) << unused >> unused)
	case n.size == 2:
		return real64(float64(ir.HalfToFloat(uint16(bits))))
	case n.size == 4:
		return real64(float64(math.Float32frombits(uint32(bits))))
	default:
		return value{floating, bits}
	}
}

// store rounds a value to a floating-point number, and refuses one that would change in any other way.
func (n number) store(element []byte, v value) error {
	bits, ok := n.encode(v)
	if !ok {
		return fmt.Errorf("%v is not a value of type %s", v, n.scalar)
	}
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(element[n.offset:][:n.size], word[:])
	return nil
}

func (n number) encode(v value) (bits uint64, ok bool) {
	if n.kind == floating {
		x := v.float()
		switch infinite := math.IsInf(x, 0); n.size {
		case 2:
			half := ir.FloatToHalf(float32(x))
			return uint64(half), infinite == math.IsInf(float64(ir.HalfToFloat(half)), 0)
		case 4:
			return uint64(math.Float32bits(float32(x))), infinite == math.IsInf(float64(float32(x)), 0)
		}
		return math.Float64bits(x), true
	}
	v, ok = v.whole()
	if v.kind == signed && int64(v.bits) < 0 {
		return v.bits, ok && n.kind == signed && ^v.bits <= n.greatest()
	}
	return v.bits, ok && (v.bits <= n.greatest() || n.signless && v.bits/2 <= n.greatest())
}

// format returns the shortest text that reads back as the number.
func (n number) format(element []byte) string {
	v := n.load(element)
	if n.kind == floating && n.size < 8 {
		return fmt.Sprint(float32(v.float()))
	}
	return v.String()
}
