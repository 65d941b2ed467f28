package ir_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/ir"
)

func TestVariableGetsPhisOnlyWhereAssignmentsMeet(t *testing.T) {
	e := ir.NewBuilder(ir.NewFunc("f", ir.I32, ir.Bool).NewBlock())
	passing, counted := e.Declare(e.ConstInt(ir.I32, 7)), e.Declare(e.ConstInt(ir.I32, 0))
	const joins = 50
	for range joins {
		join := e.AddBlock()
		e.LeaveUnless(e.Params[0], join)
		e.Assign(counted, e.Binary(ir.OpAdd, e.Read(counted), e.Read(passing)))
		e.Enter(join)
	}
	before := e.NumValues()
	e.Return(e.Read(counted))
	e.Finish()
	require.NoError(t, ir.Verify(e.Func))
	assert.Equal(t, joins+2, e.NumValues()-before, "a phi for each join, the last read and the return")
}
