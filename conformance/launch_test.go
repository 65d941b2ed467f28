package conformance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/ir"
)

func parseModule(t *testing.T, text string) *ir.Module {
	t.Helper()
	module, err := ir.Parse(text)
	require.NoError(t, err)
	for _, f := range module.Funcs {
		require.NoError(t, ir.Verify(f))
	}
	return module
}

func TestEveryWorkItemRunsOnce(t *testing.T) {
	text := "kernel @k(%out ptr.global) {\nentry:\n%index3 = add i64 0, 0\n"
	for d := 2; d >= 0; d-- {
		text += strings.NewReplacer("D", fmt.Sprint(d), "E", fmt.Sprint(d+1)).Replace(`
  %idD = globalid i64 [D]
  %offsetD = globaloffset i64 [D]
  %sizeD = globalsize i64 [D]
  %ownD = sub i64 %idD, %offsetD
  %scaledD = mul i64 %indexE, %sizeD
  %indexD = add i64 %scaledD, %ownD`)
	}
	module := parseModule(t, text+`
  %at = ptradd ptr.global %out, %index0 [8]
  %old = load i64 %at
  %new = add i64 %old, %id0
  store %at, %new
  return
}`)
	for _, l := range []kerneltest.Launch{
		{Global: []uint64{1}},
		{Global: []uint64{1031}, Offset: []uint64{1 << 40}},
		{Global: []uint64{8192}, Local: []uint64{4096}, Offset: []uint64{5}},
		{Global: []uint64{3, 400}, Offset: []uint64{1, 2}},
		{Global: []uint64{21, 10, 6}, Local: []uint64{7, 5, 2}, Offset: []uint64{1, 2, 3}},
	} {
		l.Module = module
		items, offset := uint64(1), append(l.Offset, 0)[0]
		for _, size := range l.Global {
			items *= size
		}
		out := make([]uint64, items)
		l.Compare(t, out)
		for i, got := range out {
			require.Equal(t, offset+uint64(i)%l.Global[0], got, "item %d of %v", i, l.Global)
		}
	}
}

func TestArgumentsOfEveryKind(t *testing.T) {
	module := parseModule(t, `global @own local size 4 align 4
kernel @k(%out ptr.global, %byte i8, %vector i32x4, %struct ptr.generic, %a ptr.local, %b ptr.local, %null ptr.global, %image ptr.constant image, %sampler i32 sampler) {
entry:
  store @own, i32:1
  store %a, i32:2
  store %b, i32:3
  barrier [1]
  %v0 = zext i32 %byte
  %v1 = extract i32 %vector [3]
  %field = ptradd ptr.generic %struct, i32:1 [4]
  %v2 = load i32 %field
  %v3 = load i32 @own
  %v4 = load i32 %a
  %address = ptrtoint i64 %b
  %low = trunc i32 %address
  %v5 = and i32 %low, 127
  %isNull = eq bool %null, ptr.global:0
  %v6 = zext i32 %isNull
  %v7 = imageformat i32 %image
  %dataField = ptradd ptr.constant %image, i32:40 [1]
  %data = load ptr.global %dataField
  %v8 = load i32 %data
  %all = concat i32x10 %v0, %v1, %v2, %v3, %v4, %v5, %v6, %v7, %v8, %sampler
  store %out, %all
  return
}`)
	module.Funcs[0].Kernel.Args[3] = ir.Arg{Kind: ir.ArgAggregate, Layout: &ir.Layout{Size: 8, Align: 4}}
	out, image := make([]int32, 10), &exec.Image{Memory: exec.Borrow([]byte{44, 0, 0, 0}), Format: 33}
	kerneltest.Launch{Module: module, Global: []uint64{1}}.Compare(t, out, uint8(200), [4]int32{3: 11}, [2]int32{1: 22},
		exec.LocalArg(4), exec.LocalArg(4), exec.BufferArg(nil), exec.ImageArg(image), exec.SamplerArg(0x15))
	assert.Equal(t, []int32{200, 11, 22, 1, 2, 0, 1, 33, 44, 0x15}, out)
	executor := exec.New(exec.Config{})
	defer executor.Close()
	program := executor.Load(module)
	defer program.Close()
	assert.EqualValues(t, 4, program.Kernel("k").LocalMemory())
}

func TestPrintfFromIR(t *testing.T) {
	module := parseModule(t, `global @format constant size 17 align 1 data "%d %s %s %v2hlg\x0a"
global @literal constant size 3 align 1 data "hi"
func @say(%text ptr.constant) i32 {
entry:
  %id = globalid i32 [0]
  %status = printf i32 @format, %id, @literal, %text, f32x2:1.5
  return %status
}
kernel @k(%text ptr.constant, %status ptr.global) {
entry:
  %result = call i32 @say %text
  store %status, %result
  return
}`)
	before, status := module.String(), []int32{9}
	printed := kerneltest.Launch{Module: module, Global: []uint64{2}}.Compare(t, []byte("you\x00"), status)
	assert.Equal(t, "0 hi you 1.5,1.5\n1 hi you 1.5,1.5\n", printed)
	assert.Zero(t, status[0])
	assert.Equal(t, before, module.String())
}
