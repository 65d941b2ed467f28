//go:build !unix && !windows

package heap

import (
	"errors"
	"math"

	"github.com/weftcl/weft/exec/internal/abi"
)

// mapGuarded falls back on the Go heap. Only the interpreter runs here, and it needs no guards.
func mapGuarded(size int) (bytes, whole []byte, err error) {
	if size > math.MaxInt32 {
		return nil, nil, errors.New("this system's limit is 2 GB") // Go cannot survive a failed allocation
	}
	whole = make([]byte, size+abi.Align)
	return whole[-abi.Address(whole)%abi.Align:][:size:size], whole, nil
}

func unmap([]byte) {}
