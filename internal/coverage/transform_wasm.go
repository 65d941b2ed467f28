package coverage

import (
	"errors"
	"io/fs"
	"os"
	"sync"
)

var transforming sync.Mutex

// transform rewrites a file, or creates it. WebAssembly has no file locks, so other processes must keep away.
func transform(path string, change func([]byte) ([]byte, error)) error {
	transforming.Lock()
	defer transforming.Unlock()
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if text, err = change(text); err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o666)
}
