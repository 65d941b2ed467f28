package native

import (
	"golang.org/x/sys/cpu"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/target"
)

// defaultMode is the FPCR that rounds to nearest, keeps denormals and masks all exceptions.
const defaultMode = 0

// missingFeature finds none, since generated code needs only Armv8.0, as Go does.
func missingFeature() string { return "" }

// HasAVX512 reports false.
func HasAVX512() bool { return false }

// Features returns what the CPU has beyond an instruction set.
func Features(*target.Target) target.Features {
	if cpu.ARM64.HasASIMDDP {
		return target.DotProducts
	}
	return 0
}

// publish lets every core's instruction fetches see code that has just been written.
func publish(code []byte) {
	if len(code) > 0 {
		syncCaches(abi.Address(code), abi.Address(code)+uint64(len(code)))
	}
}

func syncCaches(start, end uint64)
