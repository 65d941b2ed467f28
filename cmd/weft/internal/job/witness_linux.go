package job

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
)

// A witness tells which signals were sent to the whole process group, as by a terminal or by kill %1, and so have
// reached the application already. Nothing in a signal says so. The witness is an idle process in the group that blocks
// them all, so that they stay pending. Linux signals a group's newest members first, so it has them before we do.
//
// It is cat, because a Go program cannot keep signals blocked, and because killall weft must not look like a signal
// to the group. Without it every signal counts as ours alone: twice is better than never.
type witness struct {
	cat  *exec.Cmd // nil if it did not start
	seen signalSet // pending in earlier cats, and not yet asked for
}

func newWitness() *witness { return &witness{cat: startBlockedCat()} }

func startBlockedCat() *exec.Cmd {
	cat := exec.Command("/bin/cat")
	if _, err := cat.StdinPipe(); err != nil { // it ends when this process does
		return nil
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer setMask(setMask(forwarded))
	if cat.Start() != nil {
		return nil
	}
	return cat
}

// received reports whether the group was sent s since the last such report.
func (w *witness) received(s syscall.Signal) bool {
	if w.seen.has(s) {
		w.seen &^= setOf(s)
		return true
	}
	if !w.pending().has(s) {
		return false
	}
	next := newWitness() // only a new process forgets a pending signal
	missed := w.pending() &^ next.pending() &^ setOf(s)
	w.close()
	w.cat, w.seen = next.cat, w.seen|missed
	return true
}

func (w *witness) pending() (set signalSet) {
	if w.cat == nil {
		return 0
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", w.cat.Process.Pid))
	_, field, _ := strings.Cut(string(status), "\nShdPnd:")
	_, _ = fmt.Sscanf(field, "%x", &set)
	return set
}

func (w *witness) close() {
	if w.cat != nil {
		_, _ = w.cat.Process.Kill(), w.cat.Wait()
	}
}
