package array

import (
	"fmt"
	"slices"
	"strings"
)

// Parse reads numbers with commas between them.
func Parse(e Element, text string) (*Array, error) {
	words, wanted := strings.Split(text, ","), max(len(e.numbers), 1)
	if len(words)%wanted != 0 {
		return nil, fmt.Errorf("an element takes %d numbers, and the list has %d", wanted, len(words))
	}
	return build(e, Shape{len(words) / wanted}, func(i int, n number) (value, error) {
		v, ok := parseValue(strings.TrimSpace(words[i]), n)
		if !ok {
			return v, fmt.Errorf("%q is not a value of type %s", words[i], n.scalar)
		}
		return v, nil
	})
}

// Show returns the array for people to read, each element after a space, and in brackets if it has several
// numbers. The rows of an array that has them start on lines of their own.
func (a *Array) Show() string {
	var text strings.Builder
	for row := range slices.Chunk(a.Bytes, max(a.Shape[0], 1)*a.Size()) {
		if len(a.Shape) > 1 {
			text.WriteString("\n ")
		}
		for element := range slices.Chunk(row, a.Size()) {
			if len(a.numbers) == 1 {
				text.WriteString(" " + a.format(element))
			} else {
				text.WriteString(" (" + a.format(element) + ")")
			}
		}
	}
	return text.String()
}

func (e Element) format(element []byte) string {
	words := make([]string, len(e.numbers))
	for i, n := range e.numbers {
		words[i] = n.format(element)
	}
	return strings.Join(words, " ")
}

// encodeText returns bare numbers, with a line for each row or, if there are no rows, for each element.
func (a *Array) encodeText() []byte {
	perLine := 1
	if len(a.Shape) > 1 {
		perLine = a.Shape[0]
	}
	var text []byte
	for line := range slices.Chunk(a.Bytes, perLine*a.Size()) {
		for element := range slices.Chunk(line, a.Size()) {
			text = append(append(text, a.format(element)...), ' ')
		}
		text[len(text)-1] = '\n'
	}
	return text
}
