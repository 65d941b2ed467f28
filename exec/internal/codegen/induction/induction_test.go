package induction

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/ir"
)

func TestWhichAddressesBecomePointers(t *testing.T) {
	for _, c := range []struct {
		name, indexFlags, pointerFlags string
		reduced                        bool
	}{
		{"the index cannot wrap", ".nsw", "", true},
		{"the index is in bounds", "", ".inbounds", true},
		{"the index may wrap", "", "", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			module, err := ir.Parse(fmt.Sprintf(`func @diagonal(%%a ptr.global, %%n i32) {
entry:
  jump -> head
head:
  %%k = phi i32 entry: 0, head: %%next
  %%row = mul%[1]s i32 %%k, %%n
  %%index = add%[1]s i32 %%row, %%k
  %%at = ptradd%[2]s ptr.global %%a, %%index [4]
  store %%at, %%k
  %%next = add.nsw i32 %%k, 1
  %%more = slt bool %%next, %%n
  branch %%more -> head, done
done:
  return
}`, c.indexFlags, c.pointerFlags))
			require.NoError(t, err)
			f := module.Funcs[0]
			Reduce(f)
			require.NoError(t, ir.Verify(f))
			storesThroughPhi := func(v *ir.Value) bool { return v.Op == ir.OpStore && v.Args[0].Op == ir.OpPhi }
			assert.Equal(t, c.reduced, ir.Any(f.Values, storesThroughPhi))
		})
	}
}

func TestOnlyAWalkThroughASmallObjectPollsBeforeItsLoop(t *testing.T) {
	for address, hoisted := range map[string]bool{
		"ptradd.inbounds ptr.global %a, %k [4]": true,
		"ptradd ptr.global %a, %k [4]":          false,
		"ptradd.inbounds ptr.global %a, %n [4]": false,
	} {
		module, err := ir.Parse(`func @search(%a ptr.global, %n i32) {
entry:
  jump -> head
head:
  %k = phi i32 entry: 0, head: %next
  poll
  %at = ` + address + `
  %x = load i32 %at
  %next = add i32 %k, 1
  %more = ne bool %x, %n
  branch %more -> head, done
done:
  return
}`)
		require.NoError(t, err)
		f := module.Funcs[0]
		Reduce(f)
		require.NoError(t, ir.Verify(f))
		pollsAtEntry := func(v *ir.Value) bool { return v.Op == ir.OpPoll && v.Block == f.Entry() }
		assert.Equal(t, hoisted, ir.Any(f.Values, pollsAtEntry), address)
	}
}
