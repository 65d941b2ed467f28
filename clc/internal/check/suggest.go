package check

import (
	"github.com/weftcl/weft/clc/internal/token"
)

// visible returns the names in scope whose entities pass the test.
func (c *checker) visible(wanted func(*entity) bool) (names []string) {
	if c.log.Full() {
		return nil
	}
	for symbol, b := range c.ordinary.bindings {
		if b.entity != nil && wanted(b.entity) {
			names = append(names, c.text(token.Symbol(symbol)))
		}
	}
	return names
}

// suggestion returns "; did you mean 'x'?" for the candidate that is nearest to name, if one is near enough.
func (c *checker) suggestion(name string, lists ...[]string) string {
	const longest = 64
	if len(name) > longest || c.log.Full() {
		return ""
	}
	best, limit := "", (len(name)+1)/3+1
	for _, list := range lists {
		for _, candidate := range list {
			if max(len(candidate)-len(name), len(name)-len(candidate)) >= limit || candidate == name {
				continue
			}
			if d := editDistance(name, candidate); d < limit && len(name) > 2 {
				best, limit = candidate, d
			}
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean '" + best + "'?"
}

// editDistance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func editDistance(a, b string) int {
	var rows [3][]int
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
	}
	for i := 0; i <= len(a); i++ {
		row, above, twoAbove := rows[(i+2)%3], rows[(i+1)%3], rows[i%3]
		for j := range row {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case a[i-1] == b[j-1]:
				row[j] = above[j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				row[j] = 1 + min(above[j], row[j-1], twoAbove[j-2])
			default:
				row[j] = 1 + min(above[j], row[j-1], above[j-1])
			}
		}
	}
	return rows[(len(a)+2)%3][len(b)]
}
