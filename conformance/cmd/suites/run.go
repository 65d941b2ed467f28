package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

type outcome string

const (
	pass  outcome = "pass"
	skip  outcome = "skip"
	fail  outcome = "fail"
	crash outcome = "crash"
	hang  outcome = "hang"
)

var outcomes = []outcome{pass, skip, fail, crash, hang}

// test is one process. Its name starts with that of its group and a slash.
type test struct {
	name    string
	command []string
	dir     string
	// judge reads the output of a process that ended by itself.
	judge func(output []byte, succeeded bool) outcome
}

type result struct {
	name    string
	outcome outcome
	took    time.Duration
}

func (o *options) runAll(ctx context.Context, tests []test) ([]result, error) {
	bar := progressbar.NewOptions(len(tests), progressbar.OptionSetWriter(os.Stderr), progressbar.OptionShowCount(),
		progressbar.OptionClearOnFinish(), progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))))
	results, errs := make([]result, len(tests)), make([]error, len(tests))
	slots := make(chan struct{}, max(o.jobs, 1))
	var running sync.WaitGroup
	for i := 0; i < len(tests) && ctx.Err() == nil; i++ {
		slots <- struct{}{}
		bar.Describe(tests[i].name)
		running.Go(func() {
			results[i], errs[i] = o.runOne(ctx, tests[i])
			errs[i] = errors.Join(errs[i], bar.Add(1))
			<-slots
		})
	}
	running.Wait()
	return results, errors.Join(ctx.Err(), errors.Join(errs...))
}

func (o *options) runOne(ctx context.Context, t test) (result, error) {
	ctx, cancel := context.WithTimeout(ctx, o.timeout)
	defer cancel()
	process := exec.CommandContext(ctx, t.command[0], t.command[1:]...)
	process.Dir, process.Env = t.dir, append(os.Environ(), "OCL_ICD_VENDORS="+o.vendors, "WEFT_CACHE=off")
	start := time.Now()
	output, err := process.CombinedOutput()
	r := result{name: t.name, took: time.Since(start)}
	switch {
	case process.ProcessState == nil:
		return r, err
	case ctx.Err() != nil:
		r.outcome = hang
	case !process.ProcessState.Exited():
		r.outcome = crash
	default:
		r.outcome = t.judge(output, err == nil)
	}
	if r.outcome == pass {
		return r, nil
	}
	log := filepath.Join(o.logs, t.name+".log")
	return r, errors.Join(os.MkdirAll(filepath.Dir(log), 0o755), os.WriteFile(log, output, 0o644))
}
