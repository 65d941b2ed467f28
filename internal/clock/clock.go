//go:build !windows

// Package clock tells the time finely enough to measure one launch.
package clock

import (
	"time"
	_ "unsafe" // for go:linkname
)

// Now returns the time since some moment in the past. On Linux that is CLOCK_MONOTONIC, which the driver's front
// reads too. Package time hides the reading.
func Now() time.Duration { return time.Duration(nanotime()) }

//go:linkname nanotime runtime.nanotime
func nanotime() int64
