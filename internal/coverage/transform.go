//go:build !wasm

package coverage

import "github.com/rogpeppe/go-internal/lockedfile"

// transform rewrites a file, or creates it, while no other process does.
func transform(path string, change func([]byte) ([]byte, error)) error {
	return lockedfile.Transform(path, change)
}
