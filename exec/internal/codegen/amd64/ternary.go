package amd64

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

// VPTERNLOGD computes any bitwise function of three inputs, given as a truth table. These are the tables
// of the inputs themselves.
var inputTables = [...]uint8{0b11110000, 0b11001100, 0b10101010}

// cut is a set of values from which bitwise operations alone make a result.
type cut struct {
	// One more than the instruction takes, since looking further may show two to have the same inputs.
	leaves [len(inputTables) + 1]*ir.Value
	len    int
	saved  int // the operations between the leaves and the result that nothing else needs
}

func isBitwise(v *ir.Value) bool { return v.Op.In(ir.ClassBitwise) }

// open replaces leaf i with its arguments, if there is room.
func (c cut) open(i int) (cut, bool) {
	v := c.leaves[i]
	c.len = len(slices.Delete(c.leaves[:c.len], i, i+1))
	for _, arg := range v.Args {
		if arg.IsInt(-1) || slices.Contains(c.leaves[:c.len], arg) {
			continue
		}
		if c.len == len(c.leaves) {
			return c, false
		}
		c.leaves[c.len], c.len = arg, c.len+1
	}
	return c, true
}

// bestCut opens up to depth of the leaves from first on, to save the most operations.
func (s *selector) bestCut(c cut, first, depth int) (best cut) {
	if c.len <= len(inputTables) {
		best = c
	}
	for i := first; i < c.len && depth > 0; i++ {
		leaf := c.leaves[i]
		if !isBitwise(leaf) || leaf.Block != s.Block.Source {
			continue
		}
		if deeper, ok := c.open(i); ok {
			if s.Uses(leaf) == 1 {
				deeper.saved++
			}
			if found := s.bestCut(deeper, i, depth-1); found.saved > best.saved {
				best = found
			}
		}
	}
	return best
}

func (c *cut) truthTable(v *ir.Value) uint8 {
	if i := slices.Index(c.leaves[:c.len], v); i >= 0 {
		return inputTables[i]
	}
	if v.IsConst() {
		return 0xff
	}
	x, y := c.truthTable(v.Args[0]), c.truthTable(v.Args[1])
	return uint8(ir.Eval(v.Op, ir.I8, ir.I8, uint64(x), uint64(y), 0))
}

// ternaryLogic returns nil unless one instruction can do a bitwise operation along with some before it.
func (s *selector) ternaryLogic(v *ir.Value, shape split.Shape) []mir.Value {
	const maxOpened = 5
	root, _ := cut{leaves: [...]*ir.Value{v, 3: nil}, len: 1}.open(0)
	c := s.bestCut(root, 0, maxOpened)
	isAndNot := c.saved == 1 && c.len == 2 && v.Op == ir.OpAnd // VPANDN does as much, and keeps its arguments
	if c.saved == 0 || c.len == 0 || isAndNot {
		return nil
	}
	table := int(c.truthTable(v))
	return s.Each(shape, func(i int, size uint8) mir.Value {
		input := func(k int) mir.Value { return s.Parts(c.leaves[min(k, c.len-1)])[i] }
		return s.opImm(x86.VPTERNLOGD, size, table, input(0), input(1), input(2))
	})
}

// swapInputs returns the truth table that gives the same once two inputs have changed places.
func swapInputs(table int64, i, k int) (swapped int64) {
	bitI, bitK := 4>>i, 4>>k
	for row := range 8 {
		from := row
		if (row&bitI != 0) != (row&bitK != 0) {
			from ^= bitI | bitK
		}
		swapped |= table >> from & 1 << row
	}
	return swapped
}
