package spirv

import (
	"strconv"
	"strings"
	"sync"

	"github.com/weftcl/weft/internal/ir"
)

// standardNames returns the names of the instructions of OpenCL.std, by number. Most are those of built-ins,
// with s_ or u_ where the sign of the integers matters.
var standardNames = sync.OnceValue(func() []string {
	names := make([]string, 205)
	copy(names[0:], strings.Fields(`acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign
		cos cosh cospi erfc erf exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot ilogb ldexp lgamma
		lgamma_r log log2 log10 log1p logb mad maxmag minmag modf u_nan nextafter pow pown powr remainder remquo rint rootn
		round rsqrt sin sincos sinh sinpi sqrt tan tanh tanpi tgamma trunc
		half_cos half_divide half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_powr half_recip half_rsqrt
		half_sin half_sqrt half_tan native_cos native_divide native_exp native_exp2 native_exp10 native_log native_log2
		native_log10 native_powr native_recip native_rsqrt native_sin native_sqrt native_tan
		clamp degrees max min mix radians step smoothstep sign
		cross distance length normalize fast_distance fast_length fast_normalize`))
	copy(names[141:], strings.Fields(`s_abs s_abs_diff s_add_sat u_add_sat s_hadd u_hadd s_rhadd u_rhadd s_clamp u_clamp
		clz ctz s_mad_hi u_mad_sat s_mad_sat s_max u_max s_min u_min s_mul_hi rotate s_sub_sat u_sub_sat u_upsample
		s_upsample popcount s_mad24 u_mad24 s_mul24 u_mul24
		vloadn vstoren vload_half vload_halfn vstore_half vstore_half_r vstore_halfn vstore_halfn_r vloada_halfn
		vstorea_halfn vstorea_halfn_r u_shuffle u_shuffle2 printf prefetch bitselect select`))
	copy(names[201:], strings.Fields(`u_abs u_abs_diff u_mul_hi u_mad_hi`))
	return names
})

func (f *function) extended(t *dataType) *ir.Value {
	if !read[instructionSet](f.reader, "an instruction set").executes {
		return nil
	}
	names, number := standardNames(), f.word()
	if number >= uint32(len(names)) || names[number] == "" {
		f.failf("OpenCL.std has no instruction %d", number)
	}
	name, signs := names[number], "s"
	switch {
	case name == "printf":
		return f.printf()
	case name == "prefetch":
		return nil
	case (name == "mad" || name == "fma") && t.ir.IsFloat():
		// LLVM spells every contracted product so, and it must be as light as one in source.
		return f.Emit(ir.OpFMA, t.ir, f.operandOf(t).Value, f.operandOf(t).Value, f.operandOf(t).Value)
	case strings.HasPrefix(name, "vload"):
		return f.vectorAccess(t, name, f.operand(kindInt).as(unsigned), f.operand(kindPointer).as(signed))
	case strings.HasPrefix(name, "vstore"):
		return f.vectorAccess(t, name, f.operand(numbers).as(signed), f.operand(kindInt).as(unsigned), f.operand(kindPointer).as(signed))
	case name == "s_upsample":
		name, signs = "upsample", "su"
	case name[1] == '_':
		name, signs = name[2:], name[:1]
	}
	return inC(signs, callOf(name, len(f.rest)))(f, t)
}

// vectorAccess calls one of the vload and vstore families. An n in the name stands for the length, and _r for the rounding.
func (f *function) vectorAccess(t *dataType, name string, args ...argument) *ir.Value {
	name, rounds := strings.CutSuffix(name, "_r")
	name, hasLength := strings.CutSuffix(name, "n")
	if length := max(t.ir.Len(), args[0].Type.Len()); hasLength && length > 1 {
		name += strconv.Itoa(length)
	}
	if rounds {
		name += f.rounding()
	}
	return f.callLibrary(t, callOf(name, len(args)), args...)
}

func (f *function) printf() *ir.Value {
	args := []*ir.Value{f.operand(kindPointer).Value}
	for f.more() {
		args = append(args, f.operand(numbers|kindPointer).Value)
	}
	return f.Emit(ir.OpPrintf, ir.I32, args...)
}
