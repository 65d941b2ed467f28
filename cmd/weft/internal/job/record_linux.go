//go:build linkname

package job

import _ "unsafe" // for go:linkname

// Before any of our code runs, Go's runtime replaces most ignored signals with its handler and unblocks others. Only
// these variables of its own remember. The Makefile sets the tag, and lets the linker accept the names.

//go:linkname initialHandlers runtime.fwdSig
var initialHandlers [lastSignal + 1]uintptr

//go:linkname initialMask runtime.initSigmask
var initialMask [2]uint32

func recordedByRuntime() inheritance {
	in := inheritance{blocked: signalSet(initialMask[1])<<32 | signalSet(initialMask[0])}
	for s := range allSignals.all() {
		if initialHandlers[s] == ignore {
			in.ignored |= setOf(s)
		}
	}
	return in
}
