package interp

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/ir"
)

const (
	prologue = `kernel @k(%out ptr.global) {
entry:
  %id = globalid i32 [0]
  %me = localid i32 [0]
  %at = ptradd ptr.global %out, %id [4]
`
	epilogue = `
  store %at, %result
  return
}`
)

func TestPhisSwapInADivergentLoop(t *testing.T) {
	check(t, prologue+`
  jump -> loop
loop:
  %i = phi i32 entry: 0, loop: %next
  %result = phi i32 entry: 5, loop: %other
  %other = phi i32 entry: 7, loop: %result
  %next = add i32 %i, 1
  %again = slt bool %i, %id
  branch %again -> loop, done
done:`+epilogue, 70, 2, func(id int32) int32 { return 5 + id%2*2 })
}

func TestIrreducibleFlow(t *testing.T) {
	check(t, prologue+`
  %bit = and i32 %id, 1
  %odd = ne bool %bit, i32:0
  branch %odd -> triple, bump
triple:
  %a = phi i32 entry: %id, bump: %result
  %tripled = mul i32 %a, 3
  jump -> bump
bump:
  %b = phi i32 entry: %id, triple: %tripled
  %result = add i32 %b, 1
  %small = slt bool %result, i32:100
  branch %small -> triple, done
done:`+epilogue, 100, 1, func(id int32) int32 {
		x := id*(1+id%2*2) + 1
		for x < 100 {
			x = 3*x + 1
		}
		return x
	})
}

// Even and odd work-items meet in one function that they called from different places, one of them
// through a function with a frame of its own. Every fifth work-item returns after the exchange.
func TestBarrierInASharedCallee(t *testing.T) {
	check(t, `global @tile local size 600 align 4
func @exchange(%x i32) i32 {
entry:
  %me = localid i32 [0]
  %mine = ptradd ptr.local @tile, %me [4]
  store %mine, %x
  barrier [1]
  %mirror = sub i32 149, %me
  %theirs = ptradd ptr.local @tile, %mirror [4]
  %y = load i32 %theirs
  return %y
}
func @negated(%x i32) i32 {
entry:
  %cell = alloca ptr.private "cell" size 4 align 4
  store %cell, %x
  %minus = sub i32 0, %x
  %y = call i32 @exchange %minus
  %kept = load i32 %cell
  %scaled = mul i32 %kept, 1000
  %sum = add i32 %y, %scaled
  return %sum
}
`+prologue+`
  %bit = and i32 %id, 1
  %isOdd = ne bool %bit, i32:0
  branch %isOdd -> odd, even
odd:
  %a = call i32 @negated %me
  jump -> join
even:
  %b = call i32 @exchange %me
  jump -> join
join:
  %result = phi i32 odd: %a, even: %b
  %fifth = urem i32 %me, 5
  %leaves = eq bool %fifth, i32:0
  branch %leaves -> early, late
early:
  return
late:
  barrier [1]`+epilogue, 150, 2, func(id int32) int32 {
		switch me := id % 150; {
		case me%5 == 0:
			return 0
		case me%2 == 1:
			return 149 - me + 1000*me
		default:
			return me - 149
		}
	})
}

func TestSpinLockMakesProgress(t *testing.T) {
	l := launchOf(t, parse(t, `func @lock(%word ptr.global) {
entry:
  jump -> spin
spin:
  %old = cmpxchg i32 %word, 0, 1
  %busy = ne bool %old, i32:0
  branch %busy -> spin, held
held:
  return
}
kernel @k(%out ptr.global) {
entry:
  call @lock %out
  %counter = ptradd ptr.global %out, i32:1 [4]
  %n = load i32 %counter
  %next = add i32 %n, 1
  store %counter, %next
  %old = atomic i32 %out, 0 [xchg]
  return
}`), 100, 3, 2)
	assert.Equal(t, []int32{0, 300}, output(t, l))
}

const endlessLoop = `kernel @k(%out ptr.global) {
entry:
  jump -> loop
loop:
  store %out, i32:1
  jump -> loop
}`

// recorder is a Tracer.
type recorder struct {
	events  []string
	onEvent func()
}

func (r *recorder) note(format string, args ...any) {
	r.events = append(r.events, fmt.Sprintf(format, args...))
	if r.onEvent != nil {
		r.onEvent()
	}
}

func (r *recorder) Enter(b *ir.Block, items int) {
	r.note("%d enter a block of %d", items, len(b.Values))
}
func (r *recorder) Leave(*ir.Block, int, int)     {}
func (r *recorder) Choose(_ *ir.Value, items int) { r.note("%d choose", items) }

func TestCancelStopsAnEndlessLoop(t *testing.T) {
	l, r := launchOf(t, parse(t, endlessLoop), 1, 1, 1), &recorder{}
	l.Cancel, l.Tracer = new(atomic.Bool), r
	r.onEvent = func() { l.Cancel.Store(len(r.events) > 100) }
	var fault *Fault
	require.ErrorAs(t, runAll(l), &fault)
	assert.True(t, fault.Cancelled)
}

// The exit is the branch's first successor, yet the lane that takes it first waits for the other.
func TestLanesPartAndMeet(t *testing.T) {
	l, r := launchOf(t, parse(t, prologue+`
  jump -> head
head:
  %trips = phi i32 entry: 0, body: 1
  %leaves = eq bool %trips, %id
  branch %leaves -> done, body
body:
  jump -> head
done:
  %result = select i32 %leaves, %trips, 9
  fence [2]`+epilogue), 2, 1, 2), &recorder{}
	l.Tracer = r
	assert.Equal(t, []int32{0, 1}, output(t, l))
	assert.Equal(t, []string{
		"2 enter a block of 4", "2 enter a block of 3", "1 enter a block of 4", "1 enter a block of 1",
		"1 enter a block of 3", "1 enter a block of 4", "2 choose",
	}, r.events)
}
