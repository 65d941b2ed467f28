//go:build !unix

package main

import (
	"os"
	"os/exec"
)

func shellStatus(state *os.ProcessState) int { return state.ExitCode() }

// become runs an application and ends as it does, since this system cannot replace a process.
func become(path string, args []string) error {
	status, err := supervise(&exec.Cmd{Path: path, Args: args, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
	if err != nil || status == 0 {
		return err
	}
	return exitStatus(status)
}
