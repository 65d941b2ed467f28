// Package show lays out coverage for people. It is apart from package coverage, which the driver links.
package show

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/weftcl/weft/internal/coverage"
)

// Table sums up each file, and names the lines that never ran.
func Table(report coverage.Report) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(cells ...string) { _, _ = fmt.Fprintln(table, strings.Join(cells, "\t")) } // a Builder never fails
	row("File", "Lines", "Branches", "Never ran")
	var allLines, allBranches coverage.Ratio
	for _, path := range report.Paths() {
		_, lines, branches := report[path].Ratios()
		row(shortName(path), percent(lines), percent(branches), missedLines(report[path]))
		allLines, allBranches = sum(allLines, lines), sum(allBranches, branches)
	}
	if len(report) > 1 {
		row("Total", percent(allLines), percent(allBranches), "-")
	}
	_ = table.Flush()
	return text.String()
}

func sum(a, b coverage.Ratio) coverage.Ratio {
	return coverage.Ratio{Ran: a.Ran + b.Ran, All: a.All + b.All}
}

// percent rounds down, so that 100% means all.
func percent(r coverage.Ratio) string {
	if r.All == 0 {
		return "-"
	}
	return fmt.Sprintf("%d%% (%d of %d)", 100*r.Ran/r.All, r.Ran, r.All)
}

// shortName is relative to the working folder, for a file under it.
func shortName(path string) string {
	folder, _ := os.Getwd() // without one, Rel fails
	if name, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(name) {
		return name
	}
	return path
}

// missedLines lists stretches of code that never ran, such as "4, 9-12".
func missedLines(f *coverage.File) string {
	const shown = 12
	var stretches []string
	first := 0
	for _, line := range slices.Sorted(maps.Keys(f.Lines)) {
		switch {
		case f.Lines[line] > 0:
			first = 0
		case first == 0:
			first, stretches = line, append(stretches, fmt.Sprint(line))
		default:
			stretches[len(stretches)-1] = fmt.Sprintf("%d-%d", first, line)
		}
	}
	switch {
	case len(stretches) == 0:
		return "-"
	case len(stretches) > shown:
		stretches = append(stretches[:shown], "...")
	}
	return strings.Join(stretches, ", ")
}
