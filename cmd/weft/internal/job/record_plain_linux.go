//go:build !linkname

package job

import "runtime"

// recordedByRuntime knows only what the runtime has left of the mask: a plain go build may not read its records.
func recordedByRuntime() inheritance {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	mask := setMask(allSignals)
	setMask(mask)
	return inheritance{blocked: mask}
}
