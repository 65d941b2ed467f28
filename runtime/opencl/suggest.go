package opencl

import (
	"context"
	"errors"
	"slices"
	"unsafe"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/khr"
)

// SuggestLocalSize is clGetKernelSuggestedLocalWorkSize. It writes to suggested the local size that a launch
// with none would get.
func (q *Queue) SuggestLocalSize(k *Kernel, r Range, suggested *uintptr) error {
	c, err := q.kernelCommand(khr.COMMAND_NDRANGE_KERNEL, k, Range{Dims: r.Dims, Offset: r.Offset, Global: r.Global}, Order{})
	if err != nil {
		return err
	}
	defer c.discard()
	switch {
	case slices.Contains(c.launch.Global[:], 0):
		return Errorf(khr.INVALID_GLOBAL_WORK_SIZE, "the global size is null or has a 0 in it")
	case suggested == nil:
		return missing("the place for the local size")
	}
	switch local, err := c.launch.kernel.LocalSize(context.Background(), &c.launch.Launch); {
	case errors.Is(err, exec.ErrInvalidLaunch):
		return &Error{Code: khr.INVALID_GLOBAL_WORK_SIZE, Reason: err}
	case err != nil:
		return &Error{Code: khr.OUT_OF_RESOURCES, Reason: err}
	default:
		sizes := narrow(local)
		copy(unsafe.Slice(suggested, r.Dims), sizes[:])
		return nil
	}
}
