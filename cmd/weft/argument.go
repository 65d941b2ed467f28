package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weftcl/weft/internal/ir"
)

// maxArgumentBytes keeps a slip of the finger from filling the memory, and then the terminal.
const maxArgumentBytes = 1 << 30

// argument is a kernel's parameter with its value from the command line.
type argument struct {
	ir.Arg
	element element
	length  int // in elements
	bytes   []byte
}

func parseArguments(params []ir.Arg, assignments []string) ([]*argument, error) {
	arguments := make([]*argument, len(params))
	for _, assignment := range assignments {
		name, value, found := strings.Cut(assignment, "=")
		i := slices.IndexFunc(params, func(param ir.Arg) bool { return param.Name == name })
		switch {
		case !found:
			return nil, fmt.Errorf("%q is not of the form PARAMETER=VALUE", assignment)
		case i < 0:
			return nil, fmt.Errorf("there is no parameter %q", name)
		case arguments[i] != nil:
			return nil, fmt.Errorf("%s is given twice", name)
		}
		arguments[i] = &argument{Arg: params[i], element: elementOf(params[i].Layout)}
		if err := arguments[i].parse(value); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if i := slices.Index(arguments, nil); i >= 0 {
		return nil, fmt.Errorf("%s needs a value", params[i].Name)
	}
	return arguments, nil
}

func (a *argument) parse(value string) error {
	generator, count, generated := strings.Cut(value, ":")
	switch {
	case a.Kind == ir.ArgImage || a.Kind == ir.ArgSampler:
		return errors.New("images and samplers cannot be given on the command line")
	case len(a.element.numbers) == 0:
		return fmt.Errorf("%s holds no numbers", a.TypeName)
	case a.Kind == ir.ArgLocal:
		return a.parseLength(value)
	case generated && a.Kind == ir.ArgBuffer:
		return a.generate(generator, count)
	}
	texts, perElement := strings.Split(value, ","), len(a.element.numbers)
	if len(texts)%perElement != 0 || a.Kind != ir.ArgBuffer && len(texts) != perElement {
		return fmt.Errorf("one %s takes %d numbers, and %d are given", strings.TrimSuffix(a.TypeName, "*"), perElement, len(texts))
	}
	a.length = len(texts) / perElement
	return a.fill(func(i int) string { return strings.TrimSpace(texts[i]) })
}

func (a *argument) parseLength(text string) (err error) {
	limit := maxArgumentBytes / a.element.size
	if a.length, err = strconv.Atoi(text); err != nil || a.length < 1 || a.length > limit {
		return fmt.Errorf("the length must be from 1 to %d, not %q", limit, text)
	}
	return nil
}

func (a *argument) generate(generator, count string) error {
	if err := a.parseLength(count); err != nil {
		return err
	}
	switch generator {
	case "zeros":
		a.bytes = make([]byte, a.length*a.element.size)
		return nil
	case "iota":
		return a.fill(strconv.Itoa)
	}
	return fmt.Errorf("%q is neither zeros nor iota", generator)
}

// fill sets each number of the argument from its text.
func (a *argument) fill(text func(i int) string) error {
	a.bytes = make([]byte, a.length*a.element.size)
	for i := range a.length {
		for j, n := range a.element.numbers {
			if err := n.parse(a.bytes[i*a.element.size:], text(i*len(a.element.numbers)+j)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *argument) isOutput() bool {
	return a.Kind == ir.ArgBuffer && a.Space == ir.SpaceGlobal && !a.Const
}

// format returns the elements, each after a space, and in brackets if it has several numbers.
func (a *argument) format() string {
	var text strings.Builder
	numbers := make([]string, len(a.element.numbers))
	for element := range slices.Chunk(a.bytes, a.element.size) {
		for i, n := range a.element.numbers {
			numbers[i] = n.format(element)
		}
		if len(numbers) == 1 {
			text.WriteString(" " + numbers[0])
		} else {
			text.WriteString(" (" + strings.Join(numbers, " ") + ")")
		}
	}
	return text.String()
}
