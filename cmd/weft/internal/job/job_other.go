//go:build !linux

package job

import (
	"os"
	"os/exec"
)

// Become runs an application and ends as it does, since Windows cannot replace a process. It returns only an error.
func Become(path string, args []string) error {
	state, err := Supervise(path, args, os.Environ())
	if err == nil {
		os.Exit(Conclude(state))
	}
	return err
}

// Supervise runs an application to its end. The console interrupts the application itself.
func Supervise(path string, args, env []string) (*os.ProcessState, error) {
	app := &exec.Cmd{Path: path, Args: args, Env: env, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	if err := app.Run(); app.ProcessState == nil {
		return nil, err
	}
	return app.ProcessState, nil
}

// Conclude returns the exit status with which this process ends as an application did.
func Conclude(state *os.ProcessState) int { return state.ExitCode() }

// RunTrampoline does nothing, since Supervise needs none here.
func RunTrampoline() {}
