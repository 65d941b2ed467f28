package builtins

import _ "embed"

//go:generate go run ./mathgen cl/math_generated.cl

var (
	//go:embed cl/math_basic.cl
	mathBasicFile string
	//go:embed cl/math_parts.cl
	mathPartsFile string
	//go:embed cl/math_remainder.cl
	mathRemainderFile string
	//go:embed cl/math_exp.cl
	mathExpFile string
	//go:embed cl/math_log.cl
	mathLogFile string
	//go:embed cl/math_pow.cl
	mathPowFile string
	//go:embed cl/math_trig.cl
	mathTrigFile string
	//go:embed cl/math_arc.cl
	mathArcFile string
	//go:embed cl/math_special.cl
	mathSpecialFile string
	//go:embed cl/math_native.cl
	mathNativeFile string
	//go:embed cl/math_generated.cl
	mathGeneratedFile string
)

func mathFiles() []string {
	return []string{
		mathBasicFile, mathPartsFile, mathRemainderFile, mathExpFile, mathLogFile, mathPowFile,
		mathTrigFile, mathArcFile, mathSpecialFile, mathNativeFile, mathGeneratedFile,
	}
}
