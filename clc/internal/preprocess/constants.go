package preprocess

import (
	"math"
	"strconv"
	"strings"

	"github.com/weftcl/weft/internal/ir"
)

type entry[T any] struct {
	name  string
	value T
}

func search[T any](table []entry[T], name string) (value T, found bool) {
	for i := range table {
		if table[i].name == name {
			return table[i].value, true
		}
	}
	return value, false
}

// constant returns the body of one of the language's constants, or "".
func constant(name string) string {
	if name == "" || name[0] >= 'a' {
		return ""
	}
	if rest, ok := strings.CutPrefix(name, "CLK_"); ok {
		if value, found := search(enumerators[:], rest); found {
			return strconv.Itoa(value)
		}
	}
	if rest, ok := strings.CutPrefix(name, "M_"); ok {
		return mathConstant(rest)
	}
	body, _ := search(constants[:], name)
	return body
}

// mathConstant spells M_name in double precision, or in float or half if name ends in _F or _H.
func mathConstant(name string) string {
	suffix := ""
	if rest, ok := strings.CutSuffix(name, "_F"); ok {
		name, suffix = rest, "f"
	} else if rest, ok := strings.CutSuffix(name, "_H"); ok {
		name, suffix = rest, "h"
	}
	value, found := search(mathConstants[:], name)
	if !found {
		return ""
	}
	return strconv.FormatFloat(value, 'f', -1, 64) + suffix
}

var mathConstants = [...]entry[float64]{
	{"E", math.E}, {"LOG2E", math.Log2E}, {"LOG10E", math.Log10E}, {"LN2", math.Ln2}, {"LN10", math.Ln10},
	{"PI", math.Pi}, {"PI_2", math.Pi / 2}, {"PI_4", math.Pi / 4}, {"1_PI", 1 / math.Pi}, {"2_PI", 2 / math.Pi},
	{"2_SQRTPI", 2 / math.SqrtPi}, {"SQRT2", math.Sqrt2}, {"SQRT1_2", 1 / math.Sqrt2},
}

var constants = [...]entry[string]{
	{"__OPENCL_VERSION__", "310"}, {"__ENDIAN_LITTLE__", "1"}, {"__WEFT__", "1"},
	{"CL_VERSION_1_0", "100"}, {"CL_VERSION_1_1", "110"}, {"CL_VERSION_1_2", "120"},
	{"CL_VERSION_2_0", "200"}, {"CL_VERSION_3_0", "300"}, {"CL_VERSION_3_1", "310"},
	{"__STDC__", "1"}, {"__STDC_VERSION__", "199901L"}, {"NULL", "((void*)0)"},
	// A fixed time, so that a program binary always rebuilds to the same program.
	{"__DATE__", `"Jan  1 1970"`}, {"__TIME__", `"00:00:00"`}, {"__TIMESTAMP__", `"Thu Jan  1 00:00:00 1970"`},

	{"CHAR_BIT", "8"}, {"CHAR_MIN", "(-127 - 1)"}, {"CHAR_MAX", "127"},
	{"SCHAR_MIN", "(-127 - 1)"}, {"SCHAR_MAX", "127"}, {"UCHAR_MAX", "255"},
	{"SHRT_MIN", "(-32767 - 1)"}, {"SHRT_MAX", "32767"}, {"USHRT_MAX", "65535"},
	{"INT_MIN", "(-2147483647 - 1)"}, {"INT_MAX", "2147483647"}, {"UINT_MAX", "0xffffffff"},
	{"LONG_MIN", "(-0x7fffffffffffffffL - 1)"}, {"LONG_MAX", "0x7fffffffffffffffL"},
	{"ULONG_MAX", "0xffffffffffffffffUL"},

	{"MAXFLOAT", "0x1.fffffep127f"}, {"HUGE_VALF", "(__builtin_inff())"}, {"HUGE_VAL", "(__builtin_inf())"},
	{"INFINITY", "(__builtin_inff())"}, {"NAN", `(__builtin_nanf(""))`},
	{"FP_ILOGB0", "(-2147483647 - 1)"}, {"FP_ILOGBNAN", "2147483647"}, {"FP_FAST_FMAF", "1"}, {"FP_FAST_FMA", "1"},

	{"HALF_DIG", "3"}, {"HALF_MANT_DIG", "11"}, {"HALF_RADIX", "2"},
	{"HALF_MIN_10_EXP", "(-4)"}, {"HALF_MAX_10_EXP", "4"}, {"HALF_MIN_EXP", "(-13)"}, {"HALF_MAX_EXP", "16"},
	{"HALF_MIN", "0x1.0p-14h"}, {"HALF_MAX", "0x1.ffcp15h"}, {"HALF_EPSILON", "0x1.0p-10h"},

	{"FLT_DIG", "6"}, {"FLT_MANT_DIG", "24"}, {"FLT_RADIX", "2"},
	{"FLT_MIN_10_EXP", "(-37)"}, {"FLT_MAX_10_EXP", "38"}, {"FLT_MIN_EXP", "(-125)"}, {"FLT_MAX_EXP", "128"},
	{"FLT_MIN", "0x1.0p-126f"}, {"FLT_MAX", "0x1.fffffep127f"}, {"FLT_EPSILON", "0x1.0p-23f"},

	{"DBL_DIG", "15"}, {"DBL_MANT_DIG", "53"}, {"DBL_RADIX", "2"},
	{"DBL_MIN_10_EXP", "(-307)"}, {"DBL_MAX_10_EXP", "308"}, {"DBL_MIN_EXP", "(-1021)"}, {"DBL_MAX_EXP", "1024"},
	{"DBL_MIN", "0x1.0p-1022"}, {"DBL_MAX", "0x1.fffffffffffffp1023"}, {"DBL_EPSILON", "0x1.0p-52"},
}

// enumerators are the CLK_ constants. Channel orders and types have the values of the host API.
var enumerators = [...]entry[int]{
	{"LOCAL_MEM_FENCE", ir.FenceLocal}, {"GLOBAL_MEM_FENCE", ir.FenceGlobal}, {"IMAGE_MEM_FENCE", ir.FenceImage},

	{"NORMALIZED_COORDS_FALSE", 0}, {"NORMALIZED_COORDS_TRUE", ir.SamplerNormalized},
	{"ADDRESS_NONE", ir.SamplerAddressNone}, {"ADDRESS_CLAMP_TO_EDGE", ir.SamplerAddressClampToEdge},
	{"ADDRESS_CLAMP", ir.SamplerAddressClamp}, {"ADDRESS_REPEAT", ir.SamplerAddressRepeat},
	{"ADDRESS_MIRRORED_REPEAT", ir.SamplerAddressMirroredRepeat},
	{"FILTER_NEAREST", ir.SamplerFilterNearest}, {"FILTER_LINEAR", ir.SamplerFilterLinear},

	{"R", 0x10B0}, {"A", 0x10B1}, {"RG", 0x10B2}, {"RA", 0x10B3}, {"RGB", 0x10B4}, {"RGBA", 0x10B5},
	{"BGRA", 0x10B6}, {"ARGB", 0x10B7}, {"INTENSITY", 0x10B8}, {"LUMINANCE", 0x10B9},
	{"Rx", 0x10BA}, {"RGx", 0x10BB}, {"RGBx", 0x10BC}, {"DEPTH", 0x10BD}, {"DEPTH_STENCIL", 0x10BE},
	{"sRGB", 0x10BF}, {"sRGBx", 0x10C0}, {"sRGBA", 0x10C1}, {"sBGRA", 0x10C2}, {"ABGR", 0x10C3},

	{"SNORM_INT8", 0x10D0}, {"SNORM_INT16", 0x10D1}, {"UNORM_INT8", 0x10D2}, {"UNORM_INT16", 0x10D3},
	{"UNORM_SHORT_565", 0x10D4}, {"UNORM_SHORT_555", 0x10D5}, {"UNORM_INT_101010", 0x10D6},
	{"SIGNED_INT8", 0x10D7}, {"SIGNED_INT16", 0x10D8}, {"SIGNED_INT32", 0x10D9},
	{"UNSIGNED_INT8", 0x10DA}, {"UNSIGNED_INT16", 0x10DB}, {"UNSIGNED_INT32", 0x10DC},
	{"HALF_FLOAT", 0x10DD}, {"FLOAT", 0x10DE}, {"UNORM_INT24", 0x10DF}, {"UNORM_INT_101010_2", 0x10E0},
}
