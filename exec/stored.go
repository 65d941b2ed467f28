package exec

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"sort"
	"time"

	"github.com/weftcl/weft/exec/internal/codegen"
	"github.com/weftcl/weft/exec/internal/spmd"
	"github.com/weftcl/weft/internal/ir"
)

// The stored form of a compiled kernel is a line of JSON, the machine code, and a table of source positions. Only the
// build that wrote an entry has its key, so the form may change freely.

// storedHeader carries whatever exported fields a group and an object have.
type storedHeader struct {
	Group     spmd.Group
	Object    codegen.Object // without its Code
	CodeBytes int
	Cost      time.Duration // of compiling
}

// A row of the table has three words: an offset in the code, the number of a source file or 0, and an offset in that.
const rowBytes = 12

func encodeCompiled(c compiled, files []*ir.File) ([]byte, error) {
	header := storedHeader{*c.group, *c.object, len(c.object.Code), c.cost}
	header.Group.Remarks, header.Object.Code = nil, nil
	data, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	data = append(append(data, '\n'), c.object.Code...)
	numbers := make(map[*ir.File]uint32, len(files))
	for i, file := range files {
		numbers[file] = uint32(i + 1)
	}
	for offset, pos := range c.object.Positions {
		row := [...]uint32{uint32(offset), 0, 0}
		if pos != nil {
			row[1], row[2] = numbers[pos.File], pos.Offset
		}
		for _, word := range row {
			data = binary.LittleEndian.AppendUint32(data, word)
		}
	}
	return data, nil
}

func decodeCompiled(data []byte, files []*ir.File) (compiled, error) {
	line, rest, _ := bytes.Cut(data, []byte{'\n'})
	var header storedHeader
	if err := json.Unmarshal(line, &header); err != nil {
		return compiled{}, err
	}
	object := header.Object
	object.Code = rest[:header.CodeBytes]
	table := positionTable{bytes.Clone(rest[header.CodeBytes:]), files, header.CodeBytes}
	return compiled{group: &header.Group, object: &object, position: table.position, cost: header.Cost}, nil
}

// positionTable stays encoded, since only a fault looks at it.
type positionTable struct {
	rows      []byte
	files     []*ir.File
	codeBytes int
}

func (t positionTable) word(row, column int) uint32 {
	return binary.LittleEndian.Uint32(t.rows[row*rowBytes+4*column:])
}

func (t positionTable) position(offset int) *ir.Pos {
	row := sort.Search(len(t.rows)/rowBytes, func(row int) bool { return int(t.word(row, 0)) > offset }) - 1
	if row < 0 || offset >= t.codeBytes || t.word(row, 1) == 0 {
		return nil
	}
	return &ir.Pos{File: t.files[t.word(row, 1)-1], Offset: t.word(row, 2)}
}
