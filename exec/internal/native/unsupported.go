//go:build !((linux && (amd64 || arm64)) || (windows && amd64))

package native

import (
	"errors"

	"github.com/weftcl/weft/exec/internal/target"
)

// Unsupported returns why generated code cannot run here.
func Unsupported() string { return noJIT }

// HasAVX512 reports false.
func HasAVX512() bool { return false }

// Features returns none.
func Features(*target.Target) target.Features { return 0 }

// Code is executable memory, which this platform never has.
type Code struct{}

// Load fails on this platform.
func Load([]byte, ...Reloc) (*Code, error) { return nil, errors.New(Unsupported()) }

// Bytes returns nothing.
func (*Code) Bytes() []byte { return nil }

// Keep does nothing.
func (*Code) Keep() {}

// Free does nothing.
func (*Code) Free() {}

// Thread has nothing to run on this platform.
type Thread struct {
	Host func(argument uint64) (result uint64)
}

// NewThread returns a thread on which every call fails.
func NewThread() *Thread { return &Thread{} }

// Call fails on this platform.
func (*Thread) Call(*Code, int, int64, [4]uint64) (uint64, error) {
	return 0, errors.New(Unsupported())
}

// Cancel does nothing.
func (*Thread) Cancel() {}

// Resume does nothing.
func (*Thread) Resume() {}

// Close does nothing.
func (*Thread) Close() {}
