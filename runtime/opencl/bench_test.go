package opencl

import (
	"context"
	"testing"
)

func BenchmarkLaunchAndWait(b *testing.B) { benchmarkLaunches(b, 1) }
func BenchmarkQueuedLaunch(b *testing.B)  { benchmarkLaunches(b, 500) }

func benchmarkLaunches(b *testing.B, batch int) {
	f := newFixture(b)
	k, r, _ := f.counter()
	must(f.queue.NDRange(k, r, blocking))
	b.ReportAllocs()
	for i := 1; b.Loop(); i++ {
		must(f.queue.NDRange(k, r, Order{}))
		if i%batch == 0 {
			if err := f.queue.Finish(context.Background()); err != nil {
				b.Fatal(err)
			}
		}
	}
}
