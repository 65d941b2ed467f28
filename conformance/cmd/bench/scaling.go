//go:build linux && (amd64 || arm64)

package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
)

// turn holds rates of launches on all cores, each over the rate of one thread alone. Processes of one thread
// each share nothing, so they show what the machine allows.
type turn struct{ threads, processes float64 }

// scaling returns a table of the median gains for each kernel.
func (o *options) scaling(ctx context.Context, weft driver, paths []string, scratch string) (table, error) {
	cores := runtime.NumCPU()
	gains := table{{"Kernel", fmt.Sprint(cores, " threads"), fmt.Sprint(cores, " processes")}}
	for kernel, path := range paths {
		name := kernelName(path)
		turns := make([]turn, o.rounds)
		for i := range turns {
			var err error
			if turns[i], err = weft.takeTurn(ctx, cores, path, resultsPrefix(scratch, kernel)); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
		gains = append(gains, medianGains(name, turns))
	}
	return gains, nil
}

func (d driver) takeTurn(ctx context.Context, cores int, args ...string) (turn, error) {
	alone, aloneErr := d.launchRate(ctx, 1, 1, args)
	threads, threadsErr := d.launchRate(ctx, 1, cores, args)
	processes, processesErr := d.launchRate(ctx, cores, 1, args)
	return turn{threads / alone, processes / alone}, errors.Join(aloneErr, threadsErr, processesErr)
}

// launchRate returns how many launches some processes make in a millisecond, all at once.
func (d driver) launchRate(ctx context.Context, processes, threads int, args []string) (rate float64, err error) {
	measured, errs := make([]figures, processes), make([]error, processes)
	var running sync.WaitGroup
	for i := range processes {
		running.Go(func() { measured[i], errs[i] = d.measure(ctx, args, fmt.Sprint("WEFT_THREADS=", threads)) })
	}
	running.Wait()
	for _, m := range measured {
		rate += 1 / m[meanRunTime]
	}
	return rate, errors.Join(errs...)
}

func medianGains(name string, turns []turn) []string {
	var threads, processes []float64
	for _, t := range turns {
		threads, processes = append(threads, t.threads), append(processes, t.processes)
	}
	return []string{name, ratio(median(threads)), ratio(median(processes))}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
