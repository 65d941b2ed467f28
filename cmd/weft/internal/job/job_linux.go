package job

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// Become replaces this process with an application. It returns only an error.
func Become(path string, args []string) error { return become(inherited(), path, args) }

func become(in inheritance, path string, args []string) error {
	runtime.LockOSThread()
	err := in.restore()
	if err == nil {
		err = syscall.Exec(path, args, os.Environ()) // which also undoes Go's raising of the limit on open files
	}
	return fmt.Errorf("cannot run %s: %w", path, err)
}

// forwarded leaves out the signals that cannot be caught, those that must stop this process for a shell to see the
// job stop, those that tell of its own children, and those that Go's runtime keeps for itself.
var forwarded = allSignals &^ setOf(unix.SIGKILL, unix.SIGSTOP, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU,
	unix.SIGCHLD, unix.SIGURG, unix.SIGPROF, 32, 33, 34)

// Supervise runs an application to its end, and passes it the signals that only this process was sent. Those that
// come later are dropped, so that the caller can finish its report.
func Supervise(path string, args, env []string) (*os.ProcessState, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	in := inherited()
	app := &exec.Cmd{
		Path: self, Args: append([]string{trampolineName, fmt.Sprint(in.ignored, in.blocked), path}, args...), Env: env,
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, SysProcAttr: &syscall.SysProcAttr{Pdeathsig: unix.SIGKILL},
	}
	if in.ignored.has(unix.SIGPIPE) { // Go drops this one on an idle thread unless it replaced the default action
		signal.Ignore(unix.SIGPIPE)
		_ = sigaction(unix.SIGPIPE, &action{}, nil)
	}
	signals := make(chan os.Signal, lastSignal)
	for s := range forwarded.all() {
		signal.Notify(signals, s) // even an ignored one, as the application may install a handler
	}
	runtime.LockOSThread() // the parent-death signal follows the thread
	defer runtime.UnlockOSThread()
	if err := app.Start(); err != nil {
		return nil, err
	}
	group := newWitness()
	defer group.close()
	ended := make(chan error)
	go func() { ended <- app.Wait() }()
	for {
		select {
		case s := <-signals:
			if !group.received(s.(syscall.Signal)) || !inOurGroup(app.Process) {
				_ = app.Process.Signal(s) // fails once it has ended
			}
		case err := <-ended:
			if app.ProcessState == nil {
				return nil, err
			}
			return app.ProcessState, nil
		}
	}
}

func inOurGroup(p *os.Process) bool {
	group, err := unix.Getpgid(p.Pid)
	return err == nil && group == unix.Getpgrp()
}

const trampolineName = "weft-trampoline"

// RunTrampoline becomes the application if Supervise started this process, and otherwise returns. The application's
// signals need this step between fork and exec: a parent that ignored SIGCHLD for its sake would lose its status.
func RunTrampoline() {
	if len(os.Args) < 4 || os.Args[0] != trampolineName {
		return
	}
	runtime.LockOSThread()
	var in inheritance
	_, err := fmt.Sscan(os.Args[1], &in.ignored, &in.blocked)
	if err == nil { // exec keeps the parent-death signal only of the thread that calls it
		err = unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0)
	}
	if err == nil {
		err = become(in, os.Args[2], os.Args[3:])
	}
	fmt.Fprintln(os.Stderr, "weft:", err)
	os.Exit(1)
}

// Conclude ends this process by the signal that ended an application, since a shell stops its script only for a
// child that died of SIGINT. Otherwise it returns the application's exit status.
func Conclude(state *os.ProcessState) int {
	status := state.Sys().(syscall.WaitStatus)
	if !status.Signaled() {
		return status.ExitStatus()
	}
	s := status.Signal()
	runtime.LockOSThread()
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) // our core would replace the application's
	_ = sigaction(s, &action{}, nil)                 // fails for SIGKILL
	setMask(0)
	_ = unix.Tgkill(unix.Getpid(), unix.Gettid(), s)
	return 128 + int(s) // the first process of a container cannot kill itself
}
