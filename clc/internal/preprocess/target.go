package preprocess

import (
	"strconv"
	"strings"
)

// This file has the macros by which GCC and clang describe a target's types. None names a compiler or a processor.

// targetMacro returns what would follow name in its #define, or "".
func targetMacro(name string) string {
	if body, ok := search(targetConstants[:], name); ok {
		return " " + body
	}
	name, ok := strings.CutPrefix(name, "__")
	if !ok {
		return ""
	}
	for _, t := range integerTypes {
		if property, ok := strings.CutPrefix(name, t.name); ok {
			if definition := t.value.macro(property); definition != "" {
				return definition
			}
		}
	}
	return sizedIntegerMacro(name) + floatMacro(name)
}

var targetConstants = [...]entry[string]{
	{"__LITTLE_ENDIAN__", "1"}, {"__BYTE_ORDER__", "1234"},
	{"__ORDER_LITTLE_ENDIAN__", "1234"}, {"__ORDER_BIG_ENDIAN__", "4321"}, {"__ORDER_PDP_ENDIAN__", "3412"},

	{"_LP64", "1"}, {"__LP64__", "1"}, {"__CHAR_BIT__", "8"}, {"__BOOL_WIDTH__", "8"}, {"__POINTER_WIDTH__", "64"},
	{"__BIGGEST_ALIGNMENT__", "16"}, {"__SIZEOF_SHORT__", "2"}, {"__SIZEOF_INT__", "4"}, {"__SIZEOF_LONG__", "8"},
	{"__SIZEOF_LONG_LONG__", "8"}, {"__SIZEOF_FLOAT__", "4"}, {"__SIZEOF_DOUBLE__", "8"}, {"__SIZEOF_LONG_DOUBLE__", "8"},
	{"__SIZEOF_POINTER__", "8"}, {"__SIZEOF_SIZE_T__", "8"}, {"__SIZEOF_PTRDIFF_T__", "8"},
	{"__SIZEOF_WCHAR_T__", "4"}, {"__SIZEOF_WINT_T__", "4"},

	{"__FLT_RADIX__", "2"}, {"__FLT_EVAL_METHOD__", "0"}, {"__DECIMAL_DIG__", "17"},
	{"__FINITE_MATH_ONLY__", "0"}, {"__NO_MATH_ERRNO__", "1"},
	{"__FPCLASS_SNAN", "0x0001"}, {"__FPCLASS_QNAN", "0x0002"}, {"__FPCLASS_NEGINF", "0x0004"}, {"__FPCLASS_NEGNORMAL", "0x0008"},
	{"__FPCLASS_NEGSUBNORMAL", "0x0010"}, {"__FPCLASS_NEGZERO", "0x0020"}, {"__FPCLASS_POSZERO", "0x0040"},
	{"__FPCLASS_POSSUBNORMAL", "0x0080"}, {"__FPCLASS_POSNORMAL", "0x0100"}, {"__FPCLASS_POSINF", "0x0200"},

	{"__ATOMIC_RELAXED", "0"}, {"__ATOMIC_CONSUME", "1"}, {"__ATOMIC_ACQUIRE", "2"},
	{"__ATOMIC_RELEASE", "3"}, {"__ATOMIC_ACQ_REL", "4"}, {"__ATOMIC_SEQ_CST", "5"},
	{"__OPENCL_MEMORY_SCOPE_WORK_ITEM", "0"}, {"__OPENCL_MEMORY_SCOPE_WORK_GROUP", "1"}, {"__OPENCL_MEMORY_SCOPE_DEVICE", "2"},
	{"__OPENCL_MEMORY_SCOPE_ALL_SVM_DEVICES", "3"}, {"__OPENCL_MEMORY_SCOPE_SUB_GROUP", "4"},
	{"__CLANG_ATOMIC_INT_LOCK_FREE", "2"}, {"__CLANG_ATOMIC_LONG_LOCK_FREE", "2"}, {"__CLANG_ATOMIC_LLONG_LOCK_FREE", "2"},

	{"__STDC_HOSTED__", "0"}, {"__STRICT_ANSI__", "1"}, {"__OPTIMIZE__", "1"}, {"__VERSION__", `"Weft"`}, {"__USER_LABEL_PREFIX__", ""},
}

// integerType is a type that macros describe. Its properties say which macros it has.
type integerType struct {
	bits       int
	unsigned   bool
	properties property
}

type property uint8

const (
	hasType property = 1 << iota
	hasMax
	hasWidth
	hasFormats
	hasLiterals

	limits    = hasMax | hasWidth
	described = hasType | limits | hasFormats
)

var integerTypes = [...]entry[integerType]{
	{"SCHAR_", integerType{8, false, hasMax}}, {"SHRT_", integerType{16, false, limits}},
	{"INT_", integerType{32, false, limits}}, {"LONG_", integerType{64, false, limits}},
	{"LONG_LONG_", integerType{64, false, hasMax}}, {"LLONG_", integerType{64, false, hasWidth}},
	{"SIZE_", integerType{64, true, described}}, {"PTRDIFF_", integerType{64, false, described}},
	{"INTPTR_", integerType{64, false, described}}, {"UINTPTR_", integerType{64, true, described}},
	{"INTMAX_", integerType{64, false, described | hasLiterals}}, {"UINTMAX_", integerType{64, true, described | hasLiterals}},
	{"WCHAR_", integerType{32, false, hasType | limits}}, {"WINT_", integerType{32, false, hasType | limits}},
	{"CHAR16_", integerType{16, true, hasType}}, {"CHAR32_", integerType{32, true, hasType}},
	{"SIG_ATOMIC_", integerType{32, false, limits}},
}

// sizedIntegerMacro serves INT8_TYPE__, UINT_LEAST16_MAX__ and their kin.
func sizedIntegerMacro(name string) string {
	t := integerType{properties: hasType | hasMax | hasFormats | hasLiterals}
	name, t.unsigned = strings.CutPrefix(name, "U")
	name, ok := strings.CutPrefix(name, "INT")
	if !ok {
		return ""
	}
	for _, family := range [...]string{"_LEAST", "_FAST"} {
		if rest, ok := strings.CutPrefix(name, family); ok {
			name, t.properties = rest, described
			break
		}
	}
	for t.bits = 8; t.bits <= 64; t.bits *= 2 {
		if property, ok := strings.CutPrefix(name, strconv.Itoa(t.bits)+"_"); ok {
			return t.macro(property)
		}
	}
	return ""
}

func (t integerType) macro(property string) string {
	name, length, suffix := t.spellings()
	switch has := t.properties; {
	case property == "TYPE__" && has&hasType != 0:
		return " " + name
	case property == "WIDTH__" && has&hasWidth != 0:
		return " " + strconv.Itoa(t.bits)
	case property == "MAX__" && has&hasMax != 0:
		largest := ^uint64(0) >> (64 - t.bits)
		if !t.unsigned {
			largest >>= 1
		}
		return " " + strconv.FormatUint(largest, 10) + suffix
	case property == "C_SUFFIX__" && has&hasLiterals != 0:
		return " " + suffix
	case property == "C" && has&hasLiterals != 0:
		return strings.TrimSuffix("(c) c##"+suffix, "##")
	}
	conversions := "di"
	if t.unsigned {
		conversions = "ouxX"
	}
	for _, conversion := range conversions {
		if t.properties&hasFormats != 0 && property == "FMT"+string(conversion)+"__" {
			return ` "` + length + string(conversion) + `"`
		}
	}
	return ""
}

// spellings returns the name of t, its length modifier for printf, and the suffix of its literals.
func (t integerType) spellings() (name, length, suffix string) {
	switch t.bits {
	case 8:
		name, length = "signed char", "hh"
	case 16:
		name, length = "short", "h"
	case 32:
		name = "int"
	default:
		name, length, suffix = "long int", "l", "L"
	}
	if t.unsigned {
		if name = "unsigned " + strings.TrimPrefix(name, "signed "); t.bits >= 32 {
			suffix = "U" + suffix
		}
	}
	return name, length, suffix
}

// floatType has the prefix of OpenCL C's own macros for a type, and what those leave out.
type floatType struct{ prefix, decimalDigits, leastDenormal string }

var floatTypes = [...]entry[floatType]{
	{"FLT16_", floatType{"HALF_", "5", "0x1.0p-24h"}}, {"FLT_", floatType{"FLT_", "9", "0x1.0p-149f"}},
	{"DBL_", floatType{"DBL_", "17", "0x1.0p-1074"}}, {"LDBL_", floatType{"DBL_", "17", "0x1.0p-1074"}},
}

// floatMacro serves FLT_MAX__, DBL_MANT_DIG__ and their kin.
func floatMacro(name string) string {
	for _, t := range floatTypes {
		property, ok := strings.CutPrefix(name, t.name)
		if !ok || !strings.HasSuffix(property, "__") {
			continue
		}
		switch property = strings.TrimSuffix(property, "__"); property {
		case "HAS_DENORM", "HAS_INFINITY", "HAS_QUIET_NAN":
			return " 1"
		case "DECIMAL_DIG":
			return " " + t.value.decimalDigits
		case "DENORM_MIN":
			return " " + t.value.leastDenormal
		case "NORM_MAX":
			property = "MAX"
		}
		if body, ok := search(constants[:], t.value.prefix+property); ok {
			return " " + body
		}
	}
	return ""
}
