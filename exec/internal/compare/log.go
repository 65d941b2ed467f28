package compare

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/process"
)

// Log numbers the launches of a device, and tells the user of their outcomes on standard error. It speaks at
// once, since a host may end without notice, and says each thing about a kernel only once.
type Log struct {
	mu       sync.Mutex
	running  []*Launch
	launches int
	totals   totals
	told     totals
}

type totals struct{ kernels, compared, differing, skipped int }

// History is what a log knows of one kernel. The zero value is ready.
type History struct {
	launches, compared, differing int
	excuses                       []string
	abandoned                     bool
}

// Launch is an entry of a log. It needs one call of End, and then at most one of the methods that give its outcome.
type Launch struct {
	log                    *Log
	history                *History
	kernel                 string
	number, numberInKernel int
	views                  []*View
	disturbed              bool
}

// Begin enters a launch of a kernel that is about to use the memory of the views.
func (log *Log) Begin(kernel string, history *History, views []*View) *Launch {
	log.mu.Lock()
	defer log.mu.Unlock()
	log.launches++
	history.launches++
	l := &Launch{log: log, history: history, kernel: kernel, number: log.launches, numberInKernel: history.launches, views: views}
	for _, other := range log.running {
		l.disturbed = l.disturbed || mayWrite(other.views, views)
		other.disturbed = other.disturbed || mayWrite(views, other.views)
	}
	log.running = append(log.running, l)
	return l
}

func mayWrite(writers, victims []*View) bool {
	return slices.ContainsFunc(writers, func(w *View) bool {
		return !w.readOnly && slices.ContainsFunc(victims, func(v *View) bool {
			return abi.Address(w.memory) < end(v.memory) && abi.Address(v.memory) < end(w.memory)
		})
	})
}

// End notes that the launch is done with the application's memory, and reports whether another
// launch may have written that meanwhile.
func (l *Launch) End() (disturbed bool) {
	l.log.mu.Lock()
	defer l.log.mu.Unlock()
	l.log.running = slices.DeleteFunc(l.log.running, func(other *Launch) bool { return other == l })
	return l.disturbed
}

// Agree records that the engines gave the same results.
func (l *Launch) Agree() {
	l.log.mu.Lock()
	defer l.log.unlock()
	l.countCompared()
	if l.history.compared == 1 {
		say("kernel %s: the engines agree in launch %d", l.kernel, l.number)
	}
}

// Differ records that they did not.
func (l *Launch) Differ(ndRange string, details []string) {
	l.log.mu.Lock()
	defer l.log.unlock()
	l.countCompared()
	l.log.totals.differing++
	l.history.differing++
	if l.history.differing == 1 {
		say("kernel %s: the engines DIFFER in launch %d (number %d of this kernel), with %s\n    %s",
			l.kernel, l.number, l.numberInKernel, ndRange, strings.Join(details, "\n    "))
	}
}

func (l *Launch) countCompared() {
	l.log.totals.compared++
	l.history.compared++
	if l.history.compared == 1 {
		l.log.totals.kernels++
	}
}

// Skip records why the launch could not be compared.
func (l *Launch) Skip(excuse string) {
	l.log.mu.Lock()
	defer l.log.unlock()
	l.log.totals.skipped++
	if !slices.Contains(l.history.excuses, excuse) {
		l.history.excuses = append(l.history.excuses, excuse)
		say("kernel %s: launch %d is skipped, as are others like it: %s", l.kernel, l.number, excuse)
	}
}

// Abandon marks the kernel as one whose later launches are not worth trying.
func (l *Launch) Abandon() {
	l.log.mu.Lock()
	defer l.log.mu.Unlock()
	l.history.abandoned = true
}

// IsAbandoned reports whether an earlier launch of the kernel has called Abandon.
func (l *Launch) IsAbandoned() bool {
	l.log.mu.Lock()
	defer l.log.mu.Unlock()
	return l.history.abandoned
}

// Summarize gives the totals, unless they are known already or will be at exit. A nil Log does nothing.
func (log *Log) Summarize() {
	if log == nil || process.SayAtExit != nil {
		return
	}
	log.mu.Lock()
	defer log.mu.Unlock()
	if log.totals != log.told {
		log.told = log.totals
		say("launches so far: %v", log.totals)
	}
}

// unlock follows a change of the totals.
func (log *Log) unlock() {
	defer log.mu.Unlock()
	if process.SayAtExit != nil {
		process.SayAtExit(fmt.Sprintf(prefix+"launches in all: %v\n", log.totals))
	}
}

func (t totals) String() string {
	return fmt.Sprintf("%d compared in %s, %d different, %d skipped", t.compared, inspect.Counted(t.kernels, "kernel"), t.differing, t.skipped)
}

const prefix = "weft: compare: "

// say makes one write, so that the reports of several processes do not mix.
func say(format string, args ...any) { process.Print(prefix+format+"\n", args...) }
