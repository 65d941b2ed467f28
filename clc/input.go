package clc

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/weftcl/weft/clc/internal/preprocess"
)

// input is all that one compilation read, so that it can be repeated anywhere.
type input struct {
	source  []byte
	isSPIRV bool
	options string
	headers map[string][]byte // given by the caller
	files   map[string][]byte // read from disk, by the path that found them
	// fromBinary says that files is complete, and stands for the disk.
	fromBinary bool
	disk       fs.FS // nil for the system's
}

// newInput copies its arguments, which may be a host's memory.
func newInput(source []byte, options string, headers map[string][]byte) *input {
	in := &input{source: bytes.Clone(source), options: options, headers: map[string][]byte{}, files: map[string][]byte{}}
	for name, text := range headers {
		in.headers[filepath.ToSlash(filepath.Clean(name))] = bytes.Clone(text)
	}
	return in
}

func (in *input) readFile(path string) ([]byte, error) {
	if text, ok := in.files[path]; ok {
		return text, nil
	}
	if in.fromBinary {
		return nil, fs.ErrNotExist
	}
	disk := in.disk
	if disk == nil {
		disk = systemDisk{}
	}
	// Like other compilers, pass over include directories that are missing or closed to us.
	info, err := fs.Stat(disk, path)
	switch {
	case err != nil || info.IsDir():
		return nil, fs.ErrNotExist
	case !info.Mode().IsRegular():
		return nil, errors.New(path + " is not a regular file")
	case info.Size() > preprocess.MaxSourceBytes:
		return nil, fmt.Errorf("%s exceeds the limit of %d MiB", path, preprocess.MaxSourceBytes>>20)
	}
	text, err := fs.ReadFile(disk, path)
	if err == nil {
		in.files[path] = text
	}
	return text, err
}
