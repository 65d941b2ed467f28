//go:build unix

package main

import (
	"fmt"
	"os"
	"syscall"
)

func shellStatus(state *os.ProcessState) int {
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// become replaces this process, which leaves the application its own signals and exit status.
func become(path string, args []string) error {
	return fmt.Errorf("cannot run %s: %w", path, syscall.Exec(path, args, os.Environ()))
}
