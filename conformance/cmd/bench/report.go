//go:build linux && (amd64 || arm64)

package main

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// report holds every measurement. Weft is the last driver.
type report struct {
	drivers []driver
	sets    []set
	latency row
}

// set is the kernels of one folder.
type set struct {
	folder  string
	kernels []row
}

func (s set) name() string { return filepath.Base(s.folder) }

func (r *report) add(folder string, kernel row) {
	if len(r.sets) == 0 || r.sets[len(r.sets)-1].folder != folder {
		r.sets = append(r.sets, set{folder: folder})
	}
	last := &r.sets[len(r.sets)-1]
	last.kernels = append(last.kernels, kernel)
}

func (r *report) weftFailed() bool {
	failed := func(r row) bool { return r.own() == nil }
	return failed(r.latency) || slices.ContainsFunc(r.sets, func(s set) bool { return slices.ContainsFunc(s.kernels, failed) })
}

// row has figures for each driver, nil where it failed.
type row struct {
	name    string
	figures []figures
}

func (r row) own() figures     { return r.figures[len(r.figures)-1] }
func (r row) peers() []figures { return r.figures[:len(r.figures)-1] }

// speedUp returns the best figure of the rivals over Weft's, or NaN if either is missing.
func (r row) speedUp(measure string, rivals ...figures) float64 {
	best := math.NaN()
	for _, rival := range rivals {
		if rival != nil && r.own() != nil && (math.IsNaN(best) || rival[measure] < best) {
			best = rival[measure]
		}
	}
	return best / r.own()[measure]
}

// meanSpeedUp is the geometric mean against the best of the peers from first to end.
func (s set) meanSpeedUp(measure string, first, end int) float64 {
	var sum, count float64
	for _, k := range s.kernels {
		if ratio := k.speedUp(measure, k.peers()[first:end]...); !math.IsNaN(ratio) {
			sum, count = sum+math.Log(ratio), count+1
		}
	}
	return math.Exp(sum / count)
}

func (r row) overBestPeer(measure string) float64 { return r.speedUp(measure, r.peers()...) }

// ranked returns the kernels that have a speed-up over the best peer, from the highest to the lowest.
func (s set) ranked(measure string) []row {
	kernels := slices.DeleteFunc(slices.Clone(s.kernels), func(k row) bool { return math.IsNaN(k.overBestPeer(measure)) })
	slices.SortStableFunc(kernels, func(a, b row) int { return cmp.Compare(b.overBestPeer(measure), a.overBestPeer(measure)) })
	return kernels
}

// lowest returns the least speed-up over the best peer, and the kernel that has it.
func (s set) lowest(measure string) string {
	kernels := s.ranked(measure)
	if len(kernels) == 0 {
		return "none"
	}
	last := kernels[len(kernels)-1]
	return fmt.Sprintf("%s (%s)", ratio(last.overBestPeer(measure)), last.name)
}

// tables returns the report in Markdown: the means, the kernels of each set, and the latencies.
func (r *report) tables() string {
	tables := []string{r.means().String()}
	for _, s := range r.sets {
		kernels := table{slices.Concat([]string{"In " + s.name()}, r.titles("%s "+runTime), []string{"Speed-up"}, r.titles("%s "+buildTime))}
		for _, k := range s.kernels {
			kernels = append(kernels, append(k.cells(k.name, runTime), k.cells("", buildTime)[1:len(r.drivers)+1]...))
		}
		tables = append(tables, kernels.String())
	}
	latency := table{append(append([]string{"Measure"}, r.titles("%s")...), "Ratio")}
	for _, measure := range []string{firstResult, waitedLaunch, queuedLaunch, peakMemory} {
		latency = append(latency, r.latency.cells(measure, measure))
	}
	return strings.Join(append(tables, latency.String()), "\n")
}

func (r *report) means() table {
	peers := len(r.drivers) - 1
	means := table{slices.Concat([]string{"Geometric mean"}, r.titles("Against %s")[:peers], []string{"Against the best on each kernel", "Lowest"})}
	for _, measure := range [][2]string{{"Run", runTime}, {"Build", buildTime}} {
		for _, s := range r.sets {
			line := []string{measure[0] + ", " + s.name()}
			for i := range peers {
				line = append(line, ratio(s.meanSpeedUp(measure[1], i, i+1)))
			}
			means = append(means, append(line, ratio(s.meanSpeedUp(measure[1], 0, peers)), s.lowest(measure[1])))
		}
	}
	return means
}

func (r *report) titles(format string) (titles []string) {
	for _, d := range r.drivers {
		titles = append(titles, fmt.Sprintf(format, d.name))
	}
	return titles
}

// cells returns the title, each driver's figure, and Weft's gain over the best peer.
func (r row) cells(title, measure string) []string {
	cells := []string{title}
	for _, f := range r.figures {
		if f == nil {
			cells = append(cells, "failed")
		} else {
			cells = append(cells, number(f[measure]))
		}
	}
	return append(cells, ratio(r.overBestPeer(measure)))
}

// number keeps about three digits.
func number(x float64) string {
	return strconv.FormatFloat(x, 'f', min(max(2-int(math.Log10(x)), 0), 2), 64)
}

func ratio(x float64) string {
	if math.IsNaN(x) {
		return "none"
	}
	return number(x) + "x"
}

// table is a line of titles, and then the rows.
type table [][]string

func (t table) String() string {
	var text strings.Builder
	for i, cells := range t {
		for _, cell := range cells {
			text.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
		}
		text.WriteString("|\n")
		if i == 0 {
			text.WriteString(strings.Repeat("|---", len(cells)) + "|\n")
		}
	}
	return text.String()
}
