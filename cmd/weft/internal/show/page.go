package show

import (
	_ "embed"
	"fmt"
	"html"
	"strings"

	"github.com/weftcl/weft/internal/coverage"
)

//go:embed head.html
var head string

const key = `<p class="key">Beside each line is how often work-items ran it:
<span class="ran">ran</span> <span class="partly">a condition went one way only</span> <span class="never">never ran</span>
`

// page is HTML. It does without html/template, which keeps the linker from dropping unused methods, and so
// doubles the size of the command.
type page []byte

// write escapes every string among the arguments.
func (p *page) write(markup string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = html.EscapeString(strings.ToValidUTF8(text, "\ufffd"))
		}
	}
	*p = fmt.Appendf(*p, markup, args...)
}

// Page returns one self-contained HTML page with every file's source, coloured by what ran.
func Page(report coverage.Report) []byte {
	p := page(head)
	p.write(`<div class="scroll"><table class="summary"><tr><th>File<th>Lines<th>Branches` + "\n")
	for i, path := range report.Paths() {
		_, lines, branches := report[path].Ratios()
		p.write(`<tr><td><a href="#f%d">%s</a><td>%s<td>%s`+"\n", i, shortName(path), percent(lines), percent(branches))
	}
	p.write("</table></div>\n" + key)
	for i, path := range report.Paths() {
		p.write(`<h2 id="f%d">%s</h2>`+"\n", i, shortName(path))
		switch text, version, err := coverage.Read(path); {
		case err != nil:
			p.write("<p>The source cannot be read: %s\n", err.Error())
		case version != report[path].Version:
			p.write("<p>The file has changed since it was measured. Run the tests again to see its source.\n")
		default:
			p.source(i, string(text), report[path])
		}
	}
	return p
}

func (p *page) source(id int, text string, f *coverage.File) {
	oneWay := map[int][]coverage.Branch{}
	for _, branch := range f.SortedBranches() {
		if counts := f.Branches[branch]; counts[0] == 0 || counts[1] == 0 {
			oneWay[branch.Line] = append(oneWay[branch.Line], branch)
		}
	}
	p.write(`<div class="scroll"><table class="source">` + "\n")
	number := 0
	for line := range strings.Lines(text) {
		number++
		count, hasCode := f.Lines[number]
		state, times := "ran", fmt.Sprint(count, "×")
		switch {
		case !hasCode:
			state, times = "", ""
		case count == 0:
			state = "never"
		case len(oneWay[number]) > 0:
			state = "partly"
		}
		p.write(`<tr id="f%d-%d" class="%s"><td><a href="#f%[1]d-%[2]d">%[2]d</a><td>%[4]s<td>%s`, id, number, state, times, strings.TrimSuffix(line, "\n"))
		if state == "partly" {
			for _, branch := range oneWay[number] {
				p.write("<em>column %d: %s</em>", branch.Column, shortfall(f.Branches[branch]))
			}
		}
		p.write("</tr>\n")
	}
	p.write("</table></div>\n")
}

func shortfall(counts [2]uint64) string {
	switch {
	case counts[0] > 0:
		return "never false"
	case counts[1] > 0:
		return "never true"
	}
	return "never tested"
}
