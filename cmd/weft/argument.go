package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/weftcl/weft/cmd/weft/internal/array"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/runtime/cl"
)

// argument is a kernel's parameter with its value from the command line.
type argument struct {
	ir.Arg
	index int
	text  string
	given bool

	data  *array.Array // of a buffer, an image or a value
	image cl.ImageDesc
	value any // for cl.Launch, if there is no data
}

func (a *argument) isOutput() bool {
	if a.Pipe {
		return a.Access == ir.AccessWriteOnly
	}
	return a.Kind == ir.ArgBuffer && a.Space == ir.SpaceGlobal && !a.Const || a.Kind == ir.ArgImage && a.Access != ir.AccessReadOnly
}

func (a *argument) isMemory() bool { return a.Kind == ir.ArgBuffer || a.Kind == ir.ArgImage }

// call is a kernel with its arguments.
type call struct {
	kernel    *ir.Func
	arguments []*argument
	seed      uint64
}

func (c *call) find(name string) *argument {
	if i := slices.IndexFunc(c.arguments, func(a *argument) bool { return a.Name == name }); i >= 0 {
		return c.arguments[i]
	}
	return nil
}

func newCall(kernel *ir.Func, assignments []string, seed uint64) (*call, error) {
	c := &call{kernel: kernel, seed: seed}
	for i, param := range parameters(kernel) {
		c.arguments = append(c.arguments, &argument{Arg: param, index: i})
	}
	if err := c.assign(assignments); err != nil {
		return nil, err
	}
	// An argument that takes a size from another comes after all that take none.
	for _, dependent := range []bool{false, true} {
		for _, a := range c.arguments {
			if _, from, _ := strings.Cut(a.text, ":"); (c.find(from) != nil) != dependent {
				continue
			}
			if err := c.parse(a); err != nil {
				return nil, fmt.Errorf("%s: %w", a.Name, err)
			}
		}
	}
	return c, nil
}

func (c *call) assign(assignments []string) error {
	for _, assignment := range assignments {
		name, text, found := strings.Cut(assignment, "=")
		switch a := c.find(name); {
		case !found:
			return fmt.Errorf("%q is not of the form PARAMETER=VALUE", assignment)
		case a == nil:
			return fmt.Errorf("there is no parameter %q", name)
		case a.given:
			return fmt.Errorf("%s is given twice", name)
		default:
			a.text, a.given = text, true
		}
	}
	var missing []string
	for _, a := range c.arguments {
		if !a.given && !a.Queue {
			missing = append(missing, a.Name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("no value is given for %s", strings.Join(missing, ", "))
	}
	return nil
}

func (c *call) parse(a *argument) (err error) {
	element := array.ElementOf(a.Layout)
	switch {
	case a.Queue && a.given:
		err = errors.New("it takes no value; a queue_t is always the default queue")
	case a.Queue:
		a.value = cl.DeviceQueue{}
	case a.Pipe:
		a.data, err = c.parsePipe(a, element)
	case a.Kind == ir.ArgSampler:
		a.value, err = parseSampler(a.text)
	case a.Kind == ir.ArgLocal:
		var length int
		length, err = parseLength(a.text)
		a.value = cl.Local[byte](min(int64(length)*int64(element.Size()), array.MaxBytes))
	case a.Kind == ir.ArgImage:
		err = c.parseImage(a)
	case a.Kind == ir.ArgBuffer:
		if a.text != "null" {
			a.data, err = c.parseArray(a, element)
		}
	default:
		a.data, err = c.parseValue(a, element)
	}
	return err
}

func parseLength(text string) (int, error) {
	length, err := strconv.Atoi(text)
	if err != nil || length < 1 || length > array.MaxBytes {
		return 0, fmt.Errorf("it takes a number of elements from 1 to %d, not %q", array.MaxBytes, text)
	}
	return length, nil
}

// parseArray reads a file, a generator or a list of numbers.
func (c *call) parseArray(a *argument, element array.Element) (*array.Array, error) {
	if array.IsFile(a.text) {
		return array.Load(a.text, element)
	}
	generator, size, generated := strings.Cut(a.text, ":")
	if !generated {
		data, err := array.Parse(element, a.text)
		if _, statErr := os.Stat(a.text); err != nil && statErr == nil {
			err = fmt.Errorf("%s is not a .npy, .png or .bin file", a.text)
		}
		return data, err
	}
	shape, err := c.shapeOf(size)
	if c.find(size) == nil {
		shape, err = array.ParseShape(size)
	}
	if err != nil {
		return nil, err
	}
	return array.Generate(generator, element, shape, rand.NewPCG(c.seed, uint64(a.index)))
}

func (c *call) shapeOf(name string) (array.Shape, error) {
	other := c.find(name)
	if other == nil || other.data == nil || !other.isMemory() {
		return nil, fmt.Errorf("%s is not a buffer or an image with a size of its own", name)
	}
	return other.data.Shape, nil
}

// parseValue reads a scalar, a vector or a struct.
func (c *call) parseValue(a *argument, element array.Element) (data *array.Array, err error) {
	text := a.text
	if measure, name, ok := strings.Cut(text, ":"); ok && !array.IsFile(text) {
		if text, err = c.measure(measure, name); err != nil {
			return nil, err
		}
	}
	if array.IsFile(text) {
		data, err = array.Load(text, element)
	} else {
		data, err = array.Parse(element, text)
	}
	if err == nil && data.Shape.Len() != 1 {
		err = fmt.Errorf("it takes one %s, and %d are given", a.TypeName, data.Shape.Len())
	}
	return data, err
}

// measure returns a size of another argument. The width and the height are its last two dimensions, which
// passes over the channels of a picture.
func (c *call) measure(measure, name string) (string, error) {
	shape, err := c.shapeOf(name)
	switch {
	case measure != "len" && measure != "width" && measure != "height":
		err = fmt.Errorf("%q is none of len, width and height", measure)
	case err == nil && measure != "len" && len(shape) < 2:
		err = errors.New(name + " has one dimension; use len:" + name)
	}
	switch {
	case err != nil:
		return "", err
	case measure == "width":
		return strconv.Itoa(shape[len(shape)-2]), nil
	case measure == "height":
		return strconv.Itoa(shape[len(shape)-1]), nil
	}
	return strconv.Itoa(shape.Len()), nil
}

// defaultRange returns the length of the longest buffer or, for a kernel of several dimensions, the shape of
// its first output that has as many.
func (c *call) defaultRange() ([]int, error) {
	dims := dimensions(c.kernel)
	longest := 1
	var input, output []int
	for _, a := range slices.Backward(c.arguments) {
		if !a.isMemory() || a.data == nil {
			continue
		}
		shape := a.data.Shape
		switch longest = max(longest, shape.Len()); {
		case len(shape) < dims:
		case a.isOutput():
			output = shape[len(shape)-dims:]
		default:
			input = shape[len(shape)-dims:]
		}
	}
	switch {
	case dims == 1:
		return []int{longest}, nil
	case output != nil:
		return output, nil
	case input != nil:
		return input, nil
	}
	return nil, fmt.Errorf("the kernel works in %d dimensions, and no argument has as many; give its range with --global", dims)
}

// parameters returns those of a kernel. SPIR-V may leave out their names, so these become arg0, arg1 and so on.
func parameters(kernel *ir.Func) []ir.Arg {
	params := slices.Clone(kernel.Kernel.Args)
	for i := range params {
		params[i].Name = cmp.Or(params[i].Name, fmt.Sprint("arg", i))
	}
	return params
}
