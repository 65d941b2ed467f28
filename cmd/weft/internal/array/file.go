package array

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// IsFile reports whether Load reads files of such a name.
func IsFile(path string) bool {
	kind := extension(path)
	return kind == ".npy" || kind == ".png" || kind == ".bin"
}

// Load reads a .npy file, a PNG file, or a .bin file, which is the kernel's own bytes. With the zero
// Element, the numbers keep the type that the file gives them. rgb: or rgba: before the name of a PNG file
// lays out the channels of its pixels one after another.
func Load(name string, e Element) (*Array, error) {
	path, channels := name, 0
	if prefix, rest, _ := strings.Cut(name, ":"); extension(name) == ".png" && (prefix == "rgb" || prefix == "rgba") {
		path, channels = rest, len(prefix)
	}
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	var a *Array
	switch extension(path) {
	case ".png":
		a, err = decodePNG(data, e, channels)
	case ".npy":
		if a, err = decodeNPY(data, e); err == nil && e.layout != nil {
			a, err = a.Convert(e)
		}
	default:
		a, err = decodeRaw(data, e)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return a, nil
}

func readFile(path string) ([]byte, error) {
	const limit = 2*MaxBytes - 1 // NumPy's own types are twice as wide as most kernels'
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // nothing was written
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		return nil, fmt.Errorf("%s: %w", path, errTooLarge)
	}
	return io.ReadAll(io.LimitReader(file, limit))
}

func decodeRaw(data []byte, e Element) (*Array, error) {
	if e.layout == nil {
		e = Vector("uchar", 1)
	}
	if len(e.numbers) == 0 || len(data)%e.Size() != 0 {
		return nil, fmt.Errorf("%d bytes are no whole number of elements of %d", len(data), e.Size())
	}
	shape := Shape{len(data) / e.Size()}
	return &Array{e, shape, data}, shape.check(e.Size())
}

// Encoder returns the function that turns the array, as it is by then, into a file of such a name.
func (a *Array) Encoder(path string) (func() ([]byte, error), error) {
	switch extension(path) {
	case ".npy":
		return a.encodeNPY, nil
	case ".png":
		_, _, _, err := a.pictureSize()
		return a.encodePNG, err
	case ".txt":
		return func() ([]byte, error) { return a.encodeText(), nil }, nil
	case ".bin":
		return func() ([]byte, error) { return a.Bytes, nil }, nil
	}
	return nil, fmt.Errorf("the name %q must end in .npy, .png, .txt or .bin", path)
}
