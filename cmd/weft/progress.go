package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/weftcl/weft/exec"
)

const (
	barDelay    = 500 * time.Millisecond // a run that is over by then shows no bar
	barInterval = 100 * time.Millisecond
	barSteps    = 1000
)

// isTerminal is a variable so that a test needs no terminal.
var isTerminal = func(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// progressBar follows some launches on a terminal, and leaves no trace.
type progressBar struct {
	launches int
	ended    atomic.Int64
	meter    exec.Meter

	mu      sync.Mutex
	screen  io.Writer
	bar     *progressbar.ProgressBar // nil if there is no terminal
	columns int                      // that the bar has filled since it was last wiped
}

func newProgressBar(screen io.Writer, launches int) *progressBar {
	p := &progressBar{launches: launches, screen: screen}
	if isTerminal(screen) {
		p.bar = progressbar.NewOptions(barSteps+1, // at its end the library would stop drawing
			progressbar.OptionSetWriter(screen), progressbar.OptionSetDescription("running"), progressbar.OptionSetWidth(30))
	}
	return p
}

// launchMeter is nil if there is no bar, since a launch that nobody follows runs in larger pieces.
func (p *progressBar) launchMeter() *exec.Meter {
	if p.bar == nil {
		return nil
	}
	return &p.meter
}

// start returns a function to call after the launches.
func (p *progressBar) start() (stop func()) {
	if p.bar == nil {
		return func() {}
	}
	over := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for wait := barDelay; ; wait = barInterval {
			select {
			case <-over:
				return
			case <-time.After(wait):
				p.draw()
			}
		}
	})
	return func() {
		close(over)
		drawing.Wait()
		p.wipe()
	}
}

func (p *progressBar) launchEnded() {
	p.meter.Reset()
	p.ended.Add(1)
}

func (p *progressBar) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.bar.Set(int(barSteps * (float64(p.ended.Load()) + p.meter.Fraction()) / float64(p.launches)))
	p.columns = max(p.columns, utf8.RuneCountInString(p.bar.String()))
}

// wipe stands in for the library's Clear, which on Windows only moves the cursor.
func (p *progressBar) wipe() {
	if p.columns > 0 {
		_, _ = fmt.Fprintf(p.screen, "\r%*s\r", p.columns, "") // a bar that cannot be drawn is no reason to fail
		p.columns = 0
	}
}

// around returns a writer that first wipes the bar, which may share its screen.
func (p *progressBar) around(w io.Writer) io.Writer {
	if p.bar == nil {
		return w
	}
	return wiper{p, w}
}

type wiper struct {
	*progressBar
	w io.Writer
}

func (w wiper) Write(text []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.wipe()
	return w.w.Write(text)
}
