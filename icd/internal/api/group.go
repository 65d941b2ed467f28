package api

import (
	"unsafe"

	"github.com/weftcl/weft/runtime/opencl"
)

// Queries about work-groups and sub-groups.

func clGetKernelSubGroupInfo(k *opencl.Kernel, device Word, name uint32, inputSize uint64, input unsafe.Pointer, room uint64) (any, error) {
	return k.SubGroupInfo(object[*opencl.Device](device), device != 0, opencl.SubGroupQuery{Name: name, Input: input, InputSize: inputSize, Room: room})
}

func clGetKernelSuggestedLocalWorkSize(q *opencl.Queue, k *opencl.Kernel, dims uint32, offset, global, local *uintptr) error {
	return q.SuggestLocalSize(k, ndRange(dims, offset, global, nil), local)
}
