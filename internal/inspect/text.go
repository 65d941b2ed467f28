package inspect

import (
	"fmt"
	"strings"
	"unicode"
)

// String returns the report for people: several lines, laid out like a compiler's diagnostic, with no
// newline at the end.
func (f Finding) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%v: error: %s [%s]\n", f.Position, f.Message, f.Kind)
	f.write(&b)
	if f.Related != nil {
		fmt.Fprintf(&b, "%v: note: %s\n", f.Related.Position, f.Related.Message)
		f.Related.write(&b)
	}
	if f.Hint != "" {
		fmt.Fprintf(&b, "  hint: %s\n", f.Hint)
	}
	if f.Count > 1 {
		fmt.Fprintf(&b, "  This happened %d times.\n", f.Count)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func (p Place) write(b *strings.Builder) {
	if p.Source != "" {
		line, indent := excerpt(p.Source, p.Column)
		fmt.Fprintf(b, "%6d | %s\n%6s | %s^\n", p.Line, line, "", indent)
	}
	for i, frame := range p.Stack {
		if i+1 < len(p.Stack) {
			fmt.Fprintf(b, "  in %s, called at %v\n", frame.Function, p.Stack[i+1].Position)
		} else if p.WorkItem != nil {
			fmt.Fprintf(b, "  in kernel %s, %v\n", frame.Function, p.WorkItem)
		}
	}
}

// excerpt returns the part of a line around a byte column, fit for a terminal, and the blanks that
// reach to the column.
func excerpt(line string, column int) (shown, indent string) {
	const reach = 100 // characters on each side
	split := min(max(column-1, 0), len(line))
	before, after := []rune(printable(line[:split])), []rune(printable(line[split:]))
	if len(before) > reach {
		before = append([]rune("..."), before[len(before)-reach:]...)
	}
	if len(after) > reach {
		after = append(after[:reach], []rune("...")...)
	}
	return string(before) + string(after), strings.Repeat(" ", len(before))
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, strings.ReplaceAll(text, "\t", "    "))
}

func (w *WorkItem) String() string {
	return fmt.Sprintf("work-item %s (local %s in group %s)", Tuple(w.Global), Tuple(w.Local), Tuple(w.Group))
}

// Tuple writes IDs or coordinates as 7 or (7, 2).
func Tuple[T uint64 | float64](numbers []T) string {
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ")
	if len(numbers) > 1 {
		return "(" + text + ")"
	}
	return text
}

// Counted writes "1 byte" or "4 bytes".
func Counted[T int | int64 | uint64](n T, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
