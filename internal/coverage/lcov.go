package coverage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// LCOV returns the report as a tracefile. A branch's block is its column, which stays the same under any
// build options, and a file's VER is a hash of its text.
func (r Report) LCOV() []byte {
	var text []byte
	write := func(format string, args ...any) { text = fmt.Appendf(text, format+"\n", args...) }
	for _, path := range r.Paths() {
		f := r[path]
		functionsRan, linesRan, branchesRan := f.Ratios()
		write("SF:%s\nVER:%s", path, f.Version)
		functions := slices.SortedFunc(maps.Keys(f.Functions), func(a, b Function) int {
			return cmp.Or(a.Line-b.Line, strings.Compare(a.Name, b.Name))
		})
		for _, function := range functions {
			write("FN:%d,%s\nFNDA:%d,%[2]s", function.Line, function.Name, f.Functions[function])
		}
		write("FNF:%d\nFNH:%d", functionsRan.All, functionsRan.Ran)
		for _, b := range f.SortedBranches() {
			for side, count := range f.Branches[b] {
				taken := strconv.FormatUint(count, 10)
				if f.Branches[b] == [2]uint64{} {
					taken = "-" // the condition itself never ran
				}
				write("BRDA:%d,%d,%d,%s", b.Line, b.Column, 2*b.Index+side, taken)
			}
		}
		write("BRF:%d\nBRH:%d", branchesRan.All, branchesRan.Ran)
		for _, line := range slices.Sorted(maps.Keys(f.Lines)) {
			write("DA:%d,%d", line, f.Lines[line])
		}
		write("LF:%d\nLH:%d\nend_of_record", linesRan.All, linesRan.Ran)
	}
	return text
}

// Parse reads what LCOV wrote, or several such files joined together. It refuses anything else, which
// adding to it would destroy.
func Parse(text []byte) (Report, error) {
	p := parser{report: Report{}}
	number := 0
	for line := range strings.Lines(string(text)) {
		number++
		if line = strings.TrimRight(line, "\r\n"); line != "" && !p.read(line) {
			return nil, fmt.Errorf("line %d is not part of a coverage file of Weft's: %.40q", number, line)
		}
	}
	if p.path != "" {
		return nil, fmt.Errorf("the coverage of %s is cut short", p.path)
	}
	return p.report, nil
}

type parser struct {
	report   Report
	path     string // of the record in hand
	file     *File
	function Function // the last one declared
}

func (p *parser) read(line string) (ok bool) {
	key, rest, _ := strings.Cut(line, ":")
	switch {
	case p.path == "":
		p.path = rest
		return key == "SF" && rest != ""
	case p.file == nil:
		p.file = p.report.file(p.path, rest)
		return key == "VER"
	}
	ok = true
	number := func() uint64 {
		var word string
		word, rest, _ = strings.Cut(rest, ",")
		n, err := strconv.ParseUint(word, 10, 64)
		ok = ok && (err == nil || word == "-")
		return n
	}
	switch key {
	case "FN":
		p.function.Line = int(number())
		p.function.Name = rest
	case "FNDA":
		p.file.Functions[p.function] += number()
	case "BRDA":
		line, column, way := number(), number(), number()
		var counts [2]uint64
		counts[way%2] = number()
		p.file.addBranch(Branch{int(line), int(column), int(way / 2)}, counts)
	case "DA":
		line := int(number())
		p.file.Lines[line] += number()
	case "end_of_record":
		p.path, p.file = "", nil
	default:
		return slices.Contains([]string{"FNF", "FNH", "BRF", "BRH", "LF", "LH"}, key)
	}
	return ok
}
