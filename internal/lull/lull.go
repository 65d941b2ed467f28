// Package lull runs a function once activity has ceased, to give back what was kept for speed.
package lull

import (
	"sync/atomic"
	"time"
)

// Length is the least time without activity that counts as a lull.
const Length = 500 * time.Millisecond

const (
	quiet int32 = iota
	fallingQuiet
	busy
)

// Watch calls Then, on a goroutine of its own, in each lull. It costs nothing while all is quiet.
type Watch struct {
	Then  func()
	state atomic.Int32
}

// NoteActivity is cheap enough for any path: it mostly reads one word.
func (w *Watch) NoteActivity() {
	if w.state.Load() != busy && w.state.Swap(busy) == quiet {
		w.look()
	}
}

func (w *Watch) look() {
	if w.state.CompareAndSwap(fallingQuiet, quiet) {
		w.Then()
		return
	}
	w.state.Store(fallingQuiet)
	time.AfterFunc(Length, w.look)
}
