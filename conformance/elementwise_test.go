package conformance

import (
	"fmt"
	"hash/crc32"
	"strings"
	"testing"
)

var vectorWidths = []int{2, 3, 4, 8, 16}

// elementwise describes a built-in that works component by component.
type elementwise struct {
	name   string // with "%s" where the name holds the width
	result scalar
	params []scalar
	want   func(args []uint64) uint64
	// The rest are optional.
	inputs [][]uint64               // rows of arguments; by default, all edges and some random rows
	valid  func(args []uint64) bool // false where the result is undefined
	ulps   uint64
	widths []int // by default the scalar and one vector, since all vectors share one definition
}

func (e elementwise) check(t *testing.T) {
	t.Helper()
	var types []string
	for _, param := range e.params {
		types = append(types, param.name)
	}
	label := strings.ReplaceAll(e.name, "%s", "") + "(" + strings.Join(types, ",") + ")"
	if e.widths == nil {
		e.widths = []int{1, vectorWidths[crc32.ChecksumIEEE([]byte(label))%uint32(len(vectorWidths))]}
	}
	rows := e.rows()
	wants := make([]uint64, len(rows))
	for i, row := range rows {
		wants[i] = e.want(row)
	}
	args := []any{make([]byte, len(rows)*e.result.bits/8)}
	for i, param := range e.params {
		var column []uint64
		for _, row := range rows {
			column = append(column, row[i])
		}
		args = append(args, param.pack(column))
	}
	for _, width := range e.widths {
		onBothEngines(t, e.source(width), launch{global: []int{len(rows) / width}, args: args}, func(engine string, buffers [][]byte) {
			for i, got := range e.result.unpack(buffers[0]) {
				if !e.result.within(e.ulps, got, wants[i]) {
					t.Errorf("%s, width %d, %s: %s gives %s, want %s",
						label, width, engine, e.formatRow(rows[i]), e.result.format(got), e.result.format(wants[i]))
					return
				}
			}
		})
	}
}

// rows returns the valid inputs, repeated to a multiple of every width.
func (e elementwise) rows() [][]uint64 {
	inputs := e.inputs
	if inputs == nil {
		inputs = argumentRows(e.params)
	}
	var rows [][]uint64
	for _, row := range inputs {
		if e.valid == nil || e.valid(row) {
			rows = append(rows, row)
		}
	}
	for i := 0; len(rows)%48 != 0; i++ {
		rows = append(rows, rows[i])
	}
	return rows
}

func argumentRows(params []scalar) [][]uint64 {
	rows := [][]uint64{nil}
	for _, param := range params {
		var longer [][]uint64
		for _, row := range rows {
			for _, edge := range param.edges() {
				longer = append(longer, append(row[:len(row):len(row)], edge))
			}
		}
		rows = longer
	}
	random := newRandom()
	for range 200 {
		var row []uint64
		for _, param := range params {
			row = append(row, param.random(random))
		}
		rows = append(rows, row)
	}
	return rows
}

func (e elementwise) source(width int) string {
	params, args := "global "+e.result.name+"* out", make([]string, len(e.params))
	for i, param := range e.params {
		params += fmt.Sprintf(", global %s* in%d", param.name, i)
		args[i] = loadExpression(fmt.Sprint("in", i), width)
	}
	call := strings.ReplaceAll(e.name, "%s", widthSuffix(width)) + "(" + strings.Join(args, ", ") + ")"
	return fmt.Sprintf("kernel void run(%s) { size_t i = get_global_id(0); %s }", params, storeStatement(call, "out", width))
}

// loadExpression reads vector i of a buffer of scalars.
func loadExpression(buffer string, width int) string {
	if width == 1 {
		return buffer + "[i]"
	}
	return fmt.Sprintf("vload%d(i, %s)", width, buffer)
}

func storeStatement(value, buffer string, width int) string {
	if width == 1 {
		return fmt.Sprintf("%s[i] = %s;", buffer, value)
	}
	return fmt.Sprintf("vstore%d(%s, i, %s);", width, value, buffer)
}

func (e elementwise) formatRow(row []uint64) string {
	var args []string
	for i, param := range e.params {
		args = append(args, param.format(row[i]))
	}
	return strings.Join(args, ", ")
}
