//go:build unix || windows

package heap

import (
	"os"
	"sync/atomic"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/pages"
	"github.com/weftcl/weft/internal/ir"
)

const (
	guardSize    = 1 << 20
	hugePageSize = 2 << 20
	// Blocks on huge pages start a varying number of small pages in, or else equal indexes of all
	// buffers would compete for one set of the second-level cache.
	colours, colourSize = 16, 4096
)

var nextColour atomic.Uint32

// mapGuarded returns size zeroed bytes with slack around them, and the whole mapping with its guards.
func mapGuarded(size int) (bytes, whole []byte, err error) {
	align, lead := os.Getpagesize(), abi.Slack
	if size >= hugePageSize {
		align, lead = hugePageSize, lead+int(nextColour.Add(1)%colours)*colourSize
	}
	usable := int(ir.AlignUp(int64(lead+size+abi.Slack), int64(os.Getpagesize())))
	whole, err = pages.Reserve(usable+align+2*guardSize, pages.Inaccessible)
	if err != nil {
		return nil, nil, err
	}
	start := guardSize + int(-abi.Address(whole[guardSize:])%uint64(align))
	bytes = whole[start : start+usable]
	if err := pages.Protect(bytes, pages.Writable); err != nil {
		unmap(whole)
		return nil, nil, err
	}
	if size >= hugePageSize {
		adviseHugePages(bytes)
	}
	return bytes[lead:][:size:size], whole, nil
}

func unmap(whole []byte) { pages.Release(whole) }
