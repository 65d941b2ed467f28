//go:build linux

package icd

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var buildCommand = sync.OnceValue(func() error {
	return build("make", "-C", "..", filepath.Join(scratch, "weft"), "BUILD="+scratch)
})

func weftCommand(t *testing.T) string {
	t.Helper()
	path := driverFile(t, "weft")
	require.NoError(t, buildCommand())
	return path
}

var execModes = []string{"--check=false", "--check"}

func TestExecHandsOnWhatItInherited(t *testing.T) {
	weft, signals := weftCommand(t), compile(t, "testdata/signals.c")
	show := []string{"grep", "-hE", "^Sig(Ign|Blk)|open files", "/proc/self/status", "/proc/self/limits"}
	const all, odd, even = "ffffffffffffffff", "5555555555555555", "aaaaaaaaaaaaaaaa"
	for _, sets := range [][2]string{{"0", "0"}, {all, all}, {odd, even}, {even, odd}} {
		start := []string{"start", sets[0], sets[1]}
		want := application(t, signals, slices.Concat(start, show)...).output()
		require.Regexp(t, `open files +100 `, want)
		for _, mode := range execModes {
			_, got, stderr := application(t, signals, slices.Concat(start, []string{weft, "exec", mode}, show)...).outcome()
			assert.Equal(t, want, got, "%s: %s", mode, stderr)
		}
	}
}

// listener is weft exec --check, in a process group of its own, around a program that prints the signals that it gets.
type listener struct {
	*program
	lines *bufio.Scanner
}

func listen(t *testing.T, ignored string, through ...string) listener {
	weft, signals := weftCommand(t), compile(t, "testdata/signals.c")
	p := application(t, signals, slices.Concat([]string{"start", ignored, "0", weft, "exec", "--check"}, through, []string{signals, "listen"})...)
	p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, err := p.with("TMPDIR=" + t.TempDir()).StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, p.Start())
	require.NoError(t, out.(*os.File).SetReadDeadline(time.Now().Add(30*time.Second))) // for a lost signal
	l := listener{p, bufio.NewScanner(out)}
	t.Cleanup(func() {
		require.NoError(t, p.Process.Kill())
		_, err := io.ReadAll(out) // ends only if the program dies with the command
		assert.NoError(t, err)
		assert.EqualError(t, p.Wait(), "signal: killed")
	})
	require.True(t, l.lines.Scan())
	l.expect(p.Process.Pid, lastSignal)
	return l
}

// lastSignal is delivered after any other that is pending, so a second copy of one shows in its place.
const lastSignal = syscall.Signal(64)

func (l listener) expect(target int, s syscall.Signal) {
	require.NoError(l.t, syscall.Kill(target, s))
	require.True(l.t, l.lines.Scan(), "%v to %d", s, target)
	require.Equal(l.t, strconv.Itoa(int(s)), l.lines.Text())
}

// settle waits until the command has dealt with a signal to its group, when none of its children has one pending.
func (l listener) settle() {
	isPending := regexp.MustCompile(`ShdPnd:\s*0*[1-9a-f]`)
	require.Eventually(l.t, func() bool {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", l.Process.Pid))
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			for child := range strings.FieldsSeq(string(children)) {
				if status, _ := os.ReadFile("/proc/" + child + "/status"); isPending.Match(status) {
					return false
				}
			}
		}
		return true
	}, 30*time.Second, time.Millisecond)
}

func TestExecPassesEachSignalOnce(t *testing.T) {
	for name, start := range map[string][]string{"plain": {"0"}, "ignored at first": {"ffffffffffffffff"}, "in another group": {"0", "setsid"}} {
		t.Run(name, func(t *testing.T) {
			l := listen(t, start[0], start[1:]...)
			pid := l.Process.Pid
			for _, s := range []syscall.Signal{
				syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM,
				syscall.SIGABRT, syscall.SIGSEGV, syscall.SIGPIPE, syscall.SIGCONT, syscall.SIGWINCH, syscall.SIGXCPU, 40,
			} {
				for _, target := range []int{pid, -pid, -pid, pid} {
					l.expect(target, s)
					l.settle()
					l.expect(pid, lastSignal)
				}
			}
		})
	}
}

func TestExecDiesOfTheApplicationsSignal(t *testing.T) {
	signals := compile(t, "testdata/signals.c")
	for _, mode := range execModes {
		for _, s := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGKILL, syscall.SIGSEGV, syscall.SIGPIPE, syscall.SIGTERM} {
			temporary := t.TempDir()
			p := application(t, signals, "start", "0", "0",
				weftCommand(t), "exec", mode, "sh", "-c", fmt.Sprintf("ulimit -c 0; kill -%d $$", s))
			_, _, stderr := p.with("TMPDIR=" + temporary).outcome()
			assert.Equal(t, s, p.ProcessState.Sys().(syscall.WaitStatus).Signal(), mode)
			assert.Empty(t, stderr)
			left, err := os.ReadDir(temporary)
			require.NoError(t, err)
			assert.Empty(t, left)
		}
	}
}

func TestCheckFailsIfNothingIsLaunched(t *testing.T) {
	weft, host, tests := weftCommand(t), scenario(t, "").Path, filepath.Join(t.TempDir(), "cltest.test")
	require.NoError(t, build("go", "test", "-c", "-vet=off", "-o", tests, "./testdata/kerneltest"))
	check := func(script string) (status int, stderr string) {
		status, _, stderr = application(t, weft, "exec", "--check", "sh", "-c", script, weft, host, tests).outcome()
		return status, stderr
	}
	for script, want := range map[string]int{"true": 1, "exit 7": 7, `"$0" info`: 1, `"$2" -test.run BuildOnly`: 1, `"$2" -test.run Refused`: 1} {
		status, stderr := check(script)
		assert.Equal(t, want, status, script)
		assert.Regexp(t, `(?s)no kernel was launched on Weft.*-count=1.*elevated`, stderr, script)
	}
	for _, script := range []string{
		`"$1" fill_four 4 0; true`, `"$0" run ../examples/hello.cl`, `"$2" -test.run Launch`, `"$0" exec --check "$1" fill_four 4 0`,
	} {
		status, stderr := check(script)
		assert.Zero(t, status, script)
		assert.Empty(t, stderr, script)
	}
}
