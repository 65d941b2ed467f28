//go:build !windows

// Package clock tells the time finely enough to measure one launch.
package clock

import "time"

var epoch = time.Now()

// Now returns the time since some moment in the past.
func Now() time.Duration { return time.Since(epoch) }
