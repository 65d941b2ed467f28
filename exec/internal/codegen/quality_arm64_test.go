//go:build linux

package codegen_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/internal/ir"
)

func TestFourRecordsOfFourFieldsTakeOneTransposition(t *testing.T) {
	p := newProgram()
	fields := p.Emit(ir.OpLoadLanes, ir.F32.Vector(16), p.in, p.ConstInt(ir.I64, 16), p.Const(ir.Bool.Vector(4), 1))
	p.output(fields, 0)
	p.Return()
	listing := newBench(t).compile(p.Func).object.Listing()
	assert.Len(t, regexp.MustCompile(`ldr q`).FindAllString(listing, -1), 4, listing)
	assert.Len(t, regexp.MustCompile(`\w v\d`).FindAllString(listing, -1), 8, listing)
}

// The stores may overwrite the input, so all forty values are loaded first, into every register on offer.
func TestReservedRegistersAreLeftAlone(t *testing.T) {
	p := newProgram()
	var values []*ir.Value
	for i := range 40 {
		values = append(values, p.input(ir.I64, ir.Void, 8*i))
	}
	for i, v := range values {
		p.output(v, 8*i)
	}
	p.Return()
	listing := newBench(t).compile(p.Func).object.Listing()
	assert.Contains(t, listing, "x27")
	assert.NotRegexp(t, `\b[xw](18|26|28|29)\b`, listing)
}
