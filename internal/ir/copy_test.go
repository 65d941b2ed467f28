package ir_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/ir"
)

const summing = `func @sum(%x i32, %n i32) i32 {
entry:
  jump -> head
head:
  %i = phi i32 entry: 0, body: %next
  %sum = phi i32 entry: %x, body: %more
  %go = slt bool %i, %n
  branch %go -> body, done
body:
  %more = add i32 %sum, %i
  %next = add i32 %i, 1
  jump -> head
done:
  return %sum
}`

func parseFunc(t *testing.T, text string) *ir.Func {
	t.Helper()
	module, err := ir.Parse(text)
	require.NoError(t, err)
	return module.Funcs[0]
}

// copierInto returns a copier that fills a new function, and the edge from its entry to a block of the source.
func copierInto(source *ir.Func, start *ir.Block, items int, params ...ir.Type) (*ir.Copier, ir.Edge) {
	b := ir.NewBuilder(ir.NewFunc("copy", ir.I32, params...).NewBlock())
	return ir.NewCopier(b, source, items), ir.Edge{From: b.Block, To: start}
}

func assertCopy(t *testing.T, want string, c *ir.Copier) {
	t.Helper()
	c.Finish()
	require.NoError(t, c.Verify())
	assert.Equal(t, parseFunc(t, want).Clone().String(), c.Clone().String())
}

func TestCopierInterleavesItemsAndSharesWhatItIsTold(t *testing.T) {
	f := parseFunc(t, summing)
	sum, more := f.Blocks[1].Values[1], f.Blocks[2].Values[0]
	c, entry := copierInto(f, f.Entry(), 2, ir.I32, ir.I32, ir.I32)
	for item := range 2 {
		c.Define(f.Params[0], item, c.Params[item])
		c.Define(f.Params[1], item, c.Params[2])
	}
	c.Shared = func(v *ir.Value) bool { return v != sum && v != more }
	c.Begin = func(_ *ir.Block, headsCycle bool) {
		if headsCycle {
			c.Emit(ir.OpPoll, ir.Void)
		}
	}
	results := c.Join(c.Copy(f.Blocks, entry), false)
	c.Return(c.Binary(ir.OpXor, results[0], results[1]))
	assertCopy(t, `func @copy(%x i32, %y i32, %n i32) i32 {
	entry:
	  jump -> head
	head:
	  %i = phi i32 entry: 0, body: %next
	  %a = phi i32 entry: %x, body: %a1
	  %b = phi i32 entry: %y, body: %b1
	  poll
	  %go = slt bool %i, %n
	  branch %go -> body, done
	body:
	  %a1 = add i32 %a, %i
	  %b1 = add i32 %b, %i
	  %next = add i32 %i, 1
	  jump -> head
	done:
	  %both = xor i32 %a, %b
	  return %both
	}`, c)
}

// The copy starts inside the loop, so it holds the body twice, and takes its first values from parameters.
func TestCopierRoutesEdgesAmongRepeatedBlocks(t *testing.T) {
	f := parseFunc(t, summing)
	head, body := f.Blocks[1], f.Blocks[2]
	c, entry := copierInto(f, body, 1, ir.I32, ir.I32)
	c.Define(head.Values[0], 0, c.Params[0])
	c.Define(head.Values[1], 0, c.Params[1])
	c.Route = func(from int, to *ir.Block) int {
		if from == ir.Outside {
			return 0
		}
		return c.PlaceOf(to)
	}
	c.Operand = func(v *ir.Value) *ir.Value {
		if v == f.Params[1] {
			return c.AddParam(v.Type)
		}
		return nil
	}
	exits := c.Copy([]*ir.Block{body, head, body}, entry)
	require.Len(t, exits, 1)
	assert.Same(t, f.Blocks[3], exits[0].To)
	c.Join(exits, false)
	c.Return(c.CopyOf(head.Values[1], 0))
	assertCopy(t, `func @copy(%i0 i32, %sum0 i32, %n i32) i32 {
	entry:
	  %sum1 = add i32 %sum0, %i0
	  %i1 = add i32 %i0, 1
	  jump -> head
	head:
	  %i = phi i32 entry: %i1, body: %next
	  %sum = phi i32 entry: %sum1, body: %more
	  %go = slt bool %i, %n
	  branch %go -> body, done
	body:
	  %more = add i32 %sum, %i
	  %next = add i32 %i, 1
	  jump -> head
	done:
	  return %sum
	}`, c)
}

func TestCloneKeepsEveryBlockAndPhi(t *testing.T) {
	const text = `func @f(%0 bool) i32 {
b0:
  branch %0 -> b1, b2
b1: cold
  jump -> b2
b2: unroll 4
  %3 = phi i32 b0: 7, b1: 7
  jump -> b3
b3:
  return %3
}
`
	clone := parseFunc(t, text).Clone()
	require.Len(t, clone.Blocks, 4)
	assert.Len(t, clone.Blocks[2].Phis(), 1)
	assert.True(t, clone.Blocks[1].Cold)
	assert.False(t, clone.Blocks[2].Cold)
	assert.Equal(t, int32(4), clone.Blocks[2].Unroll)
}
