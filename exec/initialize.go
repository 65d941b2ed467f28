package exec

import (
	"context"
	"sync"
	"sync/atomic"
)

// constructors are the kernels that must run once before any other of their program: those that construct
// the program-scope objects of C++ for OpenCL.
type constructors struct {
	kernels []*Kernel

	mu       sync.Mutex
	finished atomic.Int32 // counts from the first
}

// run runs those that have not finished, on behalf of a launch. One that fails is tried again by the next.
func (c *constructors) run(ctx context.Context, l *Launch) error {
	if c == nil || int(c.finished.Load()) == len(c.kernels) {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	single := l.derived()
	single.Dims, single.Global = 1, [3]uint64{1}
	for _, k := range c.kernels[c.finished.Load():] {
		if err := k.Run(ctx, &single); err != nil {
			return err
		}
		c.finished.Add(1)
	}
	return nil
}
