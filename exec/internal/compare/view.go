package compare

import (
	"cmp"
	"fmt"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/internal/ir"
)

// View is memory as a kernel sees it: through a parameter, as a variable, or through a pointer that it finds.
type View struct {
	title    string
	memory   []byte
	origin   uint64 // where the parameter points, which may be inside memory
	shape    shape
	readOnly bool // by its type
	indirect bool

	firstDifference string
	differences     int64
}

// A shape divides memory into elements. Offsets count from the view's origin.
type shape interface {
	// elementAt returns the type and the start of the element that holds an offset. The type is nil between elements.
	elementAt(offset int64) (layout *ir.Layout, start int64)
	// name returns what a programmer would call the element that starts at an offset.
	name(start int64) string
	// count returns how many elements memory of a size holds, and what they are called.
	count(size int64) (int64, string)
}

func scalar(name string, size int64) *ir.Layout { return &ir.Layout{Scalar: name, Size: size, Len: 1} }

var untyped = scalar("uchar", 1)

// array is the shape of a buffer. It extends to both sides of the origin.
type array struct {
	variable string
	element  *ir.Layout
}

func arrayOf(variable string, element *ir.Layout) array {
	if element == nil || element.Size == 0 {
		return array{"((uchar*)" + variable + ")", untyped}
	}
	return array{variable, element}
}

func (a array) elementAt(offset int64) (*ir.Layout, int64) {
	size := a.element.Size
	return a.element, offset - (offset%size+size)%size
}

func (a array) name(start int64) string {
	return fmt.Sprintf("%s[%d]", a.variable, start/a.element.Size)
}

func (a array) count(size int64) (int64, string) {
	return (size + a.element.Size - 1) / a.element.Size, "element"
}

// single is the shape of a variable that is no array.
type single struct{ array }

func (s single) name(int64) string { return s.variable }

func argumentView(index int, param *ir.Arg, memory []byte, s shape) *View {
	return &View{
		title: fmt.Sprintf("argument %d (%s %s)", index, param.TypeName, param.Name), memory: memory, origin: abi.Address(memory), shape: s,
		readOnly: param.Const || param.Space == ir.SpaceConstant && param.Kind == ir.ArgBuffer,
	}
}

// Buffer returns the view of a pointer parameter. pointer is zero for the start of memory.
func Buffer(index int, param *ir.Arg, memory []byte, pointer uint64) *View {
	v := argumentView(index, param, memory, arrayOf(param.Name, param.Layout))
	v.origin = cmp.Or(pointer, v.origin)
	return v
}

// Variable returns the view of a variable of the program.
func Variable(g *ir.Global, memory []byte) *View {
	name := cmp.Or(g.Name, "unnamed")
	v := &View{title: "variable " + name, memory: memory, origin: abi.Address(memory), readOnly: g.Space == ir.SpaceConstant}
	switch {
	case g.Layout == nil:
		v.shape = arrayOf("&"+name, nil)
	case g.Layout.Elem != nil:
		v.shape = arrayOf(name, g.Layout.Elem)
	default:
		v.shape = single{arrayOf(name, g.Layout)}
	}
	return v
}

// Indirect returns the view of an allocation that the kernel can reach only through pointers in memory.
func Indirect(memory []byte) *View {
	start := abi.Address(memory)
	return &View{title: "shared memory", memory: memory, origin: start, shape: arrayOf(fmt.Sprintf("%#x", start), nil), indirect: true}
}

// Pipe returns the view of a pipe, whose packets follow a header.
func Pipe(index int, param *ir.Arg, memory []byte, headerSize int64) *View {
	packetSize := int64(abi.Decode(memory, 4))
	v := argumentView(index, param, memory, pipe{param.Name, cmp.Or(param.Layout, untyped), headerSize, packetSize})
	v.readOnly = false // a reader moves counters too
	return v
}

type pipe struct {
	variable           string
	packet             *ir.Layout
	headerSize, stride int64
}

var pipeHeader = &ir.Layout{Size: 3 * abi.Align, Fields: []ir.Field{
	{Name: "packets_read", Offset: abi.Align, Layout: scalar("ulong", 8)},
	{Name: "reads_committed", Offset: abi.Align + 8, Layout: scalar("ulong", 8)},
	{Name: "packets_written", Offset: 2 * abi.Align, Layout: scalar("ulong", 8)},
	{Name: "writes_committed", Offset: 2*abi.Align + 8, Layout: scalar("ulong", 8)},
}}

func (p pipe) elementAt(offset int64) (*ir.Layout, int64) {
	if offset < p.headerSize {
		return pipeHeader, 0
	}
	return p.packet, offset - (offset-p.headerSize)%p.stride
}

func (p pipe) name(start int64) string {
	if start == 0 {
		return p.variable
	}
	return fmt.Sprintf("%s[%d]", p.variable, (start-p.headerSize)/p.stride)
}

func (p pipe) count(size int64) (int64, string) {
	return (size-p.headerSize)/p.stride + 1, "part"
}
