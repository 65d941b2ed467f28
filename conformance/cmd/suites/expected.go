package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
)

// readExpected reads lines of "outcome name", where # starts a comment. Unlisted tests should pass.
func readExpected(path string) (map[string]outcome, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	expected := map[string]outcome{}
	for i, line := range strings.Split(string(text), "\n") {
		line, _, _ = strings.Cut(line, "#")
		switch fields := strings.Fields(line); {
		case len(fields) == 0:
		case len(fields) == 2 && slices.Contains(outcomes, outcome(fields[0])):
			expected[fields[1]] = outcome(fields[0])
		default:
			return nil, fmt.Errorf("%s:%d: expected one of %v and a test's name", path, i+1, outcomes)
		}
	}
	return expected, nil
}

type tally struct {
	counts  map[outcome]int
	longest time.Duration
}

// summarize lists the unexpected outcomes, then counts all by group.
func summarize(results []result, expected map[string]outcome) (report string, surprises int) {
	var text strings.Builder
	groups := map[string]*tally{}
	for _, r := range results {
		if want := cmp.Or(expected[r.name], pass); r.outcome != want {
			fmt.Fprintf(&text, "%s %s  # expected: %s\n", r.outcome, r.name, want)
			surprises++
		}
		group, _, _ := strings.Cut(r.name, "/")
		if groups[group] == nil {
			groups[group] = &tally{counts: map[outcome]int{}}
		}
		groups[group].counts[r.outcome]++
		groups[group].longest = max(groups[group].longest, r.took)
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		fmt.Fprintf(&text, "%-26s", name)
		for _, o := range outcomes {
			fmt.Fprintf(&text, "%5d %s", groups[name].counts[o], o)
		}
		fmt.Fprintf(&text, "   longest %v\n", groups[name].longest.Round(time.Second))
	}
	return text.String(), surprises
}
