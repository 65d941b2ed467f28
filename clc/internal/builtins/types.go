package builtins

import (
	"cmp"
	"strconv"
	"strings"
)

// scalarType is a row of what templates may ask about a type.
type scalarType struct {
	name             string
	bits             int
	signed, unsigned string // the integers of its size
	wide             string // of twice its size
	min, max         string
	// Only floating-point types have these.
	mantissa, bias, literalSuffix string
}

var scalarTypes = [...]scalarType{
	{"char", 8, "char", "uchar", "short", "(-128)", "127", "", "", ""},
	{"short", 16, "short", "ushort", "int", "(-32768)", "32767", "", "", ""},
	{"int", 32, "int", "uint", "long", "(-2147483647 - 1)", "2147483647", "", "", ""},
	{"long", 64, "long", "ulong", "", "(-9223372036854775807L - 1)", "9223372036854775807L", "", "", ""},
	{"uchar", 8, "char", "uchar", "ushort", "0", "255", "", "", ""},
	{"ushort", 16, "short", "ushort", "uint", "0", "65535", "", "", ""},
	{"uint", 32, "int", "uint", "ulong", "0", "4294967295U", "", "", ""},
	{"ulong", 64, "long", "ulong", "", "0", "18446744073709551615UL", "", "", ""},
	{"half", 16, "short", "ushort", "float", "0x1p-14f", "65504.0f", "10", "15", "f"},
	{"float", 32, "int", "uint", "double", "0x1p-126f", "0x1.fffffep127f", "23", "127", "f"},
	{"double", 64, "long", "ulong", "", "0x1p-1022", "0x1.fffffffffffffp1023", "52", "1023", ""},
}

var vectorWidths = [...]string{"2", "3", "4", "8", "16"}

// scalarsNamed returns the one type or the group of types with this name.
func scalarsNamed(name string) []scalarType {
	switch name {
	case "signed":
		return scalarTypes[:4]
	case "unsigned":
		return scalarTypes[4:8]
	case "integer":
		return scalarTypes[:8]
	case "real":
		return scalarTypes[8:]
	case "number":
		return scalarTypes[:]
	}
	for i := range scalarTypes {
		if scalarTypes[i].name == name {
			return scalarTypes[i : i+1]
		}
	}
	return nil
}

// appendTypes appends the types that a word such as "float*" stands for, or else the word itself.
func appendTypes(values []string, word string) []string {
	name, withScalar := strings.CutSuffix(word, "*")
	withVectors := withScalar
	if !withScalar {
		name, withVectors = strings.CutSuffix(word, "n")
		withScalar = !withVectors
	}
	scalars := scalarsNamed(name)
	if scalars == nil {
		return append(values, word)
	}
	for _, t := range scalars {
		if withScalar {
			values = append(values, t.name)
		}
		if withVectors {
			for _, width := range vectorWidths {
				values = append(values, t.name+width)
			}
		}
	}
	return values
}

// cutWidth splits "float4" into "float" and "4".
func cutWidth(typeName string) (scalar, width string) {
	scalar = strings.TrimRight(typeName, "123468")
	return scalar, typeName[len(scalar):]
}

// property evaluates "$T.name" for a scalar or vector type T.
func property(typeName, name string) (string, bool) {
	scalar, width := cutWidth(typeName)
	scalars := scalarsNamed(scalar)
	if len(scalars) != 1 {
		return "", false
	}
	t := &scalars[0]
	switch name {
	case "scalar":
		return scalar, true
	case "signed":
		return t.signed + width, true
	case "unsigned":
		return t.unsigned + width, true
	case "wide":
		return t.wide + width, true
	case "truth":
		if width == "" {
			return "int", true
		}
		return t.signed + width, true
	case "n":
		return width, true
	case "len":
		return cmp.Or(width, "1"), true
	case "bits":
		return strconv.Itoa(t.bits), true
	case "sign":
		if scalar == t.unsigned {
			return "u", true
		}
		return "s", true
	case "min":
		return t.min, true
	case "max":
		return t.max, true
	case "mantissa":
		return t.mantissa, true
	case "bias":
		return t.bias, true
	case "f":
		return t.literalSuffix, true
	}
	return name + width, len(scalarsNamed(name)) == 1
}
