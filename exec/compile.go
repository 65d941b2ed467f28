package exec

import (
	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/tuning"
)

func (k *Kernel) interpretsSource(options tuning.Options) bool {
	return k.executor.engine == Interpreter && options.Stage == tuning.Default
}

func (k *Kernel) compile(v *variant) (err error) {
	if v.program, err = interp.Translate(k.survey().expanded); err != nil {
		return k.errorf(ErrCompiler, "%v", err)
	}
	return nil
}

// Listing shows what the JIT makes of a kernel.
type Listing struct {
	Optimized string // the IR of one work-item
	Vector    string // the IR of a work-group
	Assembly  string
	Width     int      // in SIMD lanes
	Remarks   []string // each starts with its position
}

// Listing compiles the kernel for a local size, or for any if that is zero.
func (k *Kernel) Listing([3]int) (*Listing, error) {
	return &Listing{Optimized: k.survey().expanded.String(), Width: 1}, nil
}
