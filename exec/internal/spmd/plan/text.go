package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
)

// The text form has a line for the kernel, then one for each region:
//
//	kernel across width=64 lanes transposed
//	region lanes width=32 wide streams

var (
	walkNames = []string{kernel.WalkRows: "rows", kernel.WalkAcross: "across", kernel.WalkFlat: "flat", kernel.WalkBundles: "bundles"}
	modeNames = []string{Scalar: "scalar", Once: "once", Interleaved: "interleaved", Lanes: "lanes"}
)

// line is the fields that one line of text stands for.
type line struct {
	head    string
	choices []string
	choice  *uint8
	width   *int
	rows    *int // nil for a kernel
	flags   []flag
}

type flag struct {
	name  string
	isSet *bool
}

func (p *Plan) line() line {
	return line{"kernel", walkNames, (*uint8)(&p.Walk), &p.MaxWidth, nil, []flag{
		{"lanes", &p.Lanes}, {"whole", &p.Whole}, {"transposed", &p.Transposed},
		{"strips", &p.Strips}, {"unrolled", &p.Unrolled}, {"fission", &p.Fission}, {"tiles", &p.Tiles},
		{"short-spans", &p.ShortSpans}, {"deferred", &p.Deferred},
	}}
}

func (r *Region) line() line {
	return line{"region", modeNames, (*uint8)(&r.Mode), &r.Width, &r.Rows, []flag{
		{"wide", &r.Wide}, {"bounded", &r.Bounded}, {"columns", &r.Columns}, {"streams", &r.Streams}, {"ahead", &r.Ahead},
		{"bypass", &r.Bypass}, {"iterations", &r.Iterations},
	}}
}

func (p *Plan) String() string {
	var text strings.Builder
	text.WriteString(p.line().String())
	for i := range p.Regions {
		text.WriteString(p.Regions[i].line().String())
	}
	return text.String()
}

func (l line) String() string {
	words := []string{l.head, l.choices[*l.choice], "width=" + strconv.Itoa(*l.width)}
	if l.rows != nil && *l.rows > 0 {
		words = append(words, "rows="+strconv.Itoa(*l.rows))
	}
	for _, f := range l.flags {
		if *f.isSet {
			words = append(words, f.name)
		}
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ") + "\n"
}

// Parse reads the text form. The words after the first of a line may come in any order.
func Parse(text string) (*Plan, error) {
	p := &Plan{}
	for i, row := range strings.Split(strings.TrimSpace(text), "\n") {
		l := p.line()
		if i > 0 {
			p.Regions = append(p.Regions, Region{})
			l = p.Regions[i-1].line()
		}
		if err := l.parse(strings.Fields(row)); err != nil {
			return nil, fmt.Errorf("line %d of the plan: %w", i+1, err)
		}
	}
	return p, nil
}

func (l line) parse(words []string) (err error) {
	if len(words) == 0 || words[0] != l.head {
		return fmt.Errorf("it must start with %q", l.head)
	}
	for _, word := range words[1:] {
		name, number, isCount := strings.Cut(word, "=")
		count := map[string]*int{"width": l.width, "rows": l.rows}[name]
		choice, flag := slices.Index(l.choices, word), slices.IndexFunc(l.flags, func(f flag) bool { return f.name == word })
		switch {
		case choice >= 0:
			*l.choice = uint8(choice)
		case flag >= 0:
			*l.flags[flag].isSet = true
		case !isCount || count == nil:
			return fmt.Errorf("%q means nothing for a %s", word, l.head)
		default:
			*count, err = strconv.Atoi(number)
			if err != nil {
				return fmt.Errorf("the %s %q is no number", name, number)
			}
		}
	}
	return nil
}
