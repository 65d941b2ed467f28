package process

// ReserveStack grows the goroutine's stack, at once, to what most compilations need. Go would double it again and
// again, each time from deep in the compiler, where it has many frames to look up and move.
//
//go:noinline
func ReserveStack() {
	var room [40 << 10]byte
	keep(room[:])
}

//go:noinline
func keep([]byte) {}
