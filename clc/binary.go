package clc

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/weftcl/weft/clc/internal/spirv"
)

// The container is described in docs/binaries.md. Every format ever written stays loadable.
const (
	binaryMagic  = "\x7fWEFTCL\n"
	binaryFormat = 1
	checksumSize = 4
)

// Binary returns the program in a form that Load accepts, on any machine and in any later release.
func (p *Program) Binary() []byte {
	data := appendNumber([]byte(binaryMagic), binaryFormat)
	data = appendNumber(data, int(p.kind))
	data = appendNumber(data, len(p.units))
	for _, u := range p.units {
		data = appendBytes(data, []byte(u.options))
		data = appendBytes(data, u.source)
		data = appendFiles(data, u.headers)
		data = appendFiles(data, u.files)
	}
	return seal(data)
}

func seal(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func appendNumber(data []byte, n int) []byte {
	return binary.LittleEndian.AppendUint32(data, uint32(n))
}

func appendBytes(data, field []byte) []byte { return append(appendNumber(data, len(field)), field...) }

func appendFiles(data []byte, files map[string][]byte) []byte {
	data = appendNumber(data, len(files))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		data = appendBytes(appendBytes(data, []byte(name)), files[name])
	}
	return data
}

// Load returns the program that Binary saved. It reads no file.
func Load(binary []byte) (*Program, error) {
	kind, inputs, err := decode(binary)
	if err != nil {
		return nil, err
	}
	p, err := guarded(func() (*Program, error) { return rebuild(kind, inputs) })
	if err != nil {
		return nil, &Error{log: "error: the program in the binary does not build\n" + err.Error(), cause: ErrBinary}
	}
	return p, nil
}

func rebuild(kind Kind, inputs []*input) (*Program, error) {
	if len(inputs) == 1 && kind != Library {
		return inputs[0].compile(kind)
	}
	var units []*unit
	for _, in := range inputs {
		object, err := in.compile(Object)
		if err != nil {
			return nil, err
		}
		units = append(units, object.units...)
	}
	return linkUnits(kind, units)
}

func decode(data []byte) (Kind, []*input, error) {
	if !bytes.HasPrefix(data, []byte(binaryMagic)) {
		return 0, nil, errorf(ErrBinary, "this is not a program binary made by Weft")
	}
	end := len(data) - checksumSize
	if end < len(binaryMagic) || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return 0, nil, errorf(ErrBinary, "the program binary is cut short or damaged: its checksum is wrong")
	}
	d := decoder{rest: bytes.Clone(data[len(binaryMagic):end])}
	if format := d.number(); format > binaryFormat {
		return 0, nil, errorf(ErrBinary, "the program binary has format %d, which needs a later release of Weft", format)
	} else if format == 0 {
		d.failed = true
	}
	kind := d.number()
	var inputs []*input
	for n := d.number(); n > 0 && !d.failed; n-- {
		in := &input{options: string(d.bytes()), source: d.bytes(), headers: d.files(), files: d.files(), fromBinary: true}
		in.isSPIRV = spirv.HasMagic(in.source) // no OpenCL C starts so
		inputs = append(inputs, in)
	}
	valid := kind == uint32(Object) && len(inputs) == 1 || (kind == uint32(Library) || kind == uint32(Executable)) && len(inputs) > 0
	if !valid || d.failed || len(d.rest) > 0 {
		return 0, nil, errorf(ErrBinary, "the program binary is malformed")
	}
	return Kind(kind), inputs, nil
}

// decoder reads fields, and gives empty ones once the data has run out.
type decoder struct {
	rest   []byte
	failed bool
}

func (d *decoder) take(n uint32) (field []byte) {
	if d.failed = d.failed || uint64(n) > uint64(len(d.rest)); !d.failed {
		field, d.rest = d.rest[:n:n], d.rest[n:]
	}
	return field
}

func (d *decoder) number() uint32 {
	if field := d.take(4); !d.failed {
		return binary.LittleEndian.Uint32(field)
	}
	return 0
}

func (d *decoder) bytes() []byte { return d.take(d.number()) }

func (d *decoder) files() map[string][]byte {
	files := map[string][]byte{}
	for n := d.number(); n > 0 && !d.failed; n-- {
		name := string(d.bytes())
		files[name] = d.bytes()
	}
	return files
}
