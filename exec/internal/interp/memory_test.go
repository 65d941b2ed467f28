package interp

import (
	"runtime"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/ir"
)

func TestWildAccessesAreErrors(t *testing.T) {
	for body, want := range map[string]string{
		"%p = ptradd ptr.global %out, i32:4 [4]\n store %p, i32:1":                                        "write of 4 bytes at offset 16 of out, which has 16",
		"%p = ptradd ptr.global %out, i32:-1 [1]\n memzero %p [2]":                                        "write of 2 bytes at offset -1 of out, which has 16",
		"%p = ptradd ptr.global %out, i32:9000 [1]\n %x = load i8 %p":                                     "read of 1 bytes at offset 9000 of out, which has 16",
		"%p = ptradd ptr.global %out, i64:0x10000000000 [1]\n %x = load i8 %p":                            "read of 1 bytes through a wild pointer",
		"%p = inttoptr ptr.global i64:-99999\n %x = load i64 %p":                                          "read of 8 bytes through a wild pointer",
		"%x = atomic i32 ptr.global:0, 1 [add]":                                                           "atomic update of 4 bytes through a null pointer",
		"store @table, i8:1":                                                                              "write of table, which is constant",
		"%a = alloca ptr.private \"a\" size 4 align 4\n memcopy %a, %out [8]":                             "write of 8 bytes at offset 0 of a, which has 4",
		"%p = load ptr.constant @table\n %q = ptradd ptr.constant %p, i32:5000 [1]\n" + "%x = load i8 %q": "read of 1 bytes at offset 5003 of table, which has 8",
	} {
		f := parse(t, "global @table constant size 8 align 8 reloc 0 @table 3\nkernel @k(%out ptr.global) {\nentry:\n"+body+"\nreturn\n}")
		var fault *Fault
		require.ErrorAs(t, runAll(launchOf(t, f, 1, 1, 4)), &fault, body)
		assert.Equal(t, want, fault.Reason)
	}
}

func TestFaultInABuiltInNamesTheCallAndTheWorkItem(t *testing.T) {
	f := parse(t, `func @put(%p ptr.global) {
entry:
  store %p, i32:1
  return
}
`+prologue+"call @put %at\nreturn\n}")
	f.Entry().Values[3].Pos = &ir.Pos{File: &ir.File{Name: "k.cl", Text: []byte("\n  put(p);")}, Offset: 3}
	assert.EqualError(t, runAll(launchOf(t, f, 4, 2, 6)), "k.cl:2:3: work-item [6 0 0]: write of 4 bytes at offset 24 of out, which has 24")
}

func TestSlackReadsAsZero(t *testing.T) {
	l := launchOf(t, parse(t, `kernel @k(%out ptr.global) {
entry:
  store %out, i32x4:7
  %before = ptradd ptr.global %out, i32:-1 [4]
  %after = ptradd ptr.global %out, i32:3 [4]
  %a = load i32x2 %before
  %b = load i32x2 %after
  %both = concat i32x4 %a, %b
  store %out, %both
  return
}`), 1, 1, 4)
	assert.Equal(t, []int32{0, 7, 7, 0}, output(t, l))
}

func TestPerLaneOperationsOnHostMemory(t *testing.T) {
	data := []int32{10, 11, 12, 13, 14, 15, 16, 17}
	var pinner runtime.Pinner
	pinner.Pin(&data[0])
	defer pinner.Unpin()
	got, err := Call(parse(t, `func @f(%p ptr.global, %mask boolx3, %index i32x3) i32x9 {
entry:
  %pairs = loadlanes i32x6 %p, i64:12, %mask
  %picked = gather i32x3 %p, %index, %mask [4]
  storelanes %p, i64:0, %mask, %picked
  scatter %p, %index, %mask, %pairs [4]
  %all = concat i32x9 %pairs, %picked
  return %all
}`), uint64(uintptr(unsafe.Pointer(&data[0]))), 1, 0, 1, 4, 1<<30, 2)
	require.NoError(t, err)
	assert.Equal(t, []uint64{10, 0, 16, 11, 0, 17, 14, 0, 12}, got)
	assert.Equal(t, []int32{12, 11, 16, 17, 10, 11, 16, 17}, data)
}

func TestAtomicsHoldAcrossMachines(t *testing.T) {
	l := launchOf(t, parse(t, prologue+`
  %a = atomic i64 %out, 0x100000001 [add]
  %second = ptradd ptr.global %out, i32:8 [1]
  %b = atomic i32 %second, %id [smax]
  %odd = ptradd ptr.global %out, i32:13 [1]
  %c = atomic i32 %odd, 1 [add]
  return
}`), 100, 200, 5)
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() { assert.NoError(t, runAll(l)) })
	}
	group.Wait()
	assert.Equal(t, []int32{80000, 80000, 19999, 80000 << 8, 0}, output(t, l))
}

func TestLargePrivateMemory(t *testing.T) {
	text := prologue + `
  %big = alloca ptr.private "big" size 30000000 align 4
  %last = ptradd ptr.private %big, i32:29999996 [1]
  store %last, %id
  %result = load i32 %last`
	check(t, text+epilogue, 4096, 1, func(id int32) int32 { return id })
	assert.ErrorIs(t, runAll(launchOf(t, parse(t, text+"\nbarrier"+epilogue), 4096, 1, 4096)), ErrTooLarge)
}
