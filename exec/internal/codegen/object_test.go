//go:build linux && (amd64 || arm64)

package codegen_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec/internal/codegen"
	"github.com/weftcl/weft/exec/internal/native"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
)

// parse returns the last function of a module.
func parse(t *testing.T, text string) *ir.Func {
	module, err := ir.Parse(text)
	require.NoError(t, err)
	return module.Funcs[len(module.Funcs)-1]
}

func TestConstantsMayPointAtEachOther(t *testing.T) {
	result, err := newBench(t).compile(parse(t, `
global @table constant size 16 align 8 reloc 8 @text 2
global @text constant size 4 align 1 data "abc"
func @f() i8 {
b0:
  %1 = ptradd ptr.constant @table, i64:1 [8]
  %2 = load ptr.constant %1
  %3 = load i8 %2
  return %3
}`)).run()
	require.NoError(t, err)
	assert.EqualValues(t, 'c', result)
}

func TestLargeFramesAreAlignedAndCounted(t *testing.T) {
	c := newBench(t).compile(parse(t, `
func @inner() i64 {
b0:
  %0 = alloca ptr.private "a" size 3000000 align 512
  memzero %0 [3000000]
  %2 = ptrtoint i64 %0
  %3 = and i64 %2, 511
  return %3
}
func @f() i64 {
b0:
  %0 = alloca ptr.private "b" size 2000001 align 1
  store %0, i64:7
  %2 = call i64 @inner
  %3 = load i64 %0
  %4 = add i64 %2, %3
  return %4
}`))
	assert.InDelta(t, 5_002_000, c.object.StackSize, 2000)
	result, err := c.run()
	require.NoError(t, err)
	assert.EqualValues(t, 7, result)
}

func TestPollAbandonsAnEndlessLoop(t *testing.T) {
	c := newBench(t).compile(parse(t, "func @f() {\nb0:\n  jump -> b1\nb1:\n  poll\n  jump -> b1\n}"))
	c.thread.Cancel()
	_, err := c.run()
	assert.ErrorIs(t, err, native.ErrCancelled)
}

func TestAFaultHasThePositionOfItsAccess(t *testing.T) {
	file := &ir.File{Name: "k.cl", Text: []byte("one\ntwo\nthree")}
	p := newProgram()
	p.Pos = &ir.Pos{File: file}
	x := p.input(ir.I32, ir.Void, 0)
	p.Pos = &ir.Pos{File: file, Offset: 4}
	y := p.input(ir.I32, ir.Void, bufferBytes)
	p.Pos = &ir.Pos{File: file, Offset: 8}
	p.output(p.Binary(ir.OpAdd, x, y), 0)
	p.Return()
	c := newBench(t).compile(p.Func)
	_, err := c.run()
	var fault *native.Fault
	require.ErrorAs(t, err, &fault)
	assert.Equal(t, "k.cl:2:1", c.object.Position(fault.Offset).String())
	assert.Regexp(t, `(add e.., dword ptr \[rdi \+ 0x10000\]|movz w16, #0x1, lsl #16) +; k.cl:2\n`, c.object.Listing())
}

func TestTheClockAdvances(t *testing.T) {
	c := newBench(t).compile(parse(t, `
func @f() i64 {
b0:
  %first = clock i64
  jump -> b1
b1:
  %now = clock i64
  %same = eq bool %now, %first
  branch %same -> b1, b2
b2:
  %ticks = sub i64 %now, %first
  return %ticks
}`))
	ticks, err := c.run()
	require.NoError(t, err)
	assert.Positive(t, int64(ticks))
}

func TestWhatCannotBeCompiledIsAnError(t *testing.T) {
	for message, text := range map[string]string{
		"no machine code for the operation barrier": "func @f() {\nb0:\n  barrier [1]\n  return\n}",
		"g is called but has no body":               "func @g()\nfunc @f() {\nb0:\n  call @g\n  return\n}",
		"at most four integers":                     "func @f(%0 f32) {\nb0:\n  return\n}",
		"private variables take more than":          "func @f() {\nb0:\n  %0 = alloca ptr.private \"a\" size 5000000000 align 1\n  store %0, i8:1\n  return\n}",
	} {
		_, err := codegen.Compile(parse(t, text), codegen.Options{Target: target.Baseline()})
		assert.ErrorContains(t, err, message)
	}
}
