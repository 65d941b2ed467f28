//go:build linux && (amd64 || arm64)

package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// report holds every measurement. Weft is the last driver.
type report struct {
	drivers []driver
	kernels []row
	latency row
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
func (r *report) meanSpeedUp(measure string, first, end int) float64 {
	var sum, count float64
	for _, k := range r.kernels {
		if ratio := k.speedUp(measure, k.peers()[first:end]...); !math.IsNaN(ratio) {
			sum, count = sum+math.Log(ratio), count+1
		}
	}
	return math.Exp(sum / count)
}

// tables returns the report in Markdown.
func (r *report) tables() string {
	peers := len(r.drivers) - 1
	means := table{append(append([]string{"Geometric mean"}, r.titles("Against %s")[:peers]...), "Against the best on each kernel")}
	for _, measure := range [][2]string{{"Run", runTime}, {"Build", buildTime}} {
		line := []string{measure[0]}
		for i := range peers {
			line = append(line, ratio(r.meanSpeedUp(measure[1], i, i+1)))
		}
		means = append(means, append(line, ratio(r.meanSpeedUp(measure[1], 0, peers))))
	}
	kernels := table{append(append(append([]string{"Kernel"}, r.titles("%s "+runTime)...), "Speed-up"), r.titles("%s "+buildTime)...)}
	for _, k := range r.kernels {
		kernels = append(kernels, append(k.cells(k.name, runTime), k.cells("", buildTime)[1:peers+2]...))
	}
	latency := table{append(append([]string{"Measure"}, r.titles("%s")...), "Ratio")}
	for _, measure := range []string{firstResult, waitedLaunch, queuedLaunch, peakMemory} {
		latency = append(latency, r.latency.cells(measure, measure))
	}
	return fmt.Sprintf("%v\n%v\n%v", means, kernels, latency)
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
	return append(cells, ratio(r.speedUp(measure, r.peers()...)))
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
