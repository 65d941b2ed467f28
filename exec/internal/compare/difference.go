package compare

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
)

// Differences returns a line for each of the views in which the engines have left different results.
func (s *Snapshot) Differences(views []*View) (lines []string) {
	for i := range s.regions {
		if r := &s.regions[i]; !bytes.Equal(r.jit.Bytes, r.interp.Bytes) && !r.isBystander() {
			for at := r.nextMismatch(0); at < r.size(); {
				at = r.nextMismatch(r.judge(at))
			}
		}
	}
	for _, v := range views {
		if v.differences > 0 {
			total, noun := v.shape.count(int64(len(v.memory)))
			lines = append(lines, fmt.Sprintf("%s, in %d of %s: %s", v.title, v.differences, inspect.Counted(total, noun), v.firstDifference))
		}
	}
	return lines
}

// DiffersInBytes reports whether Differences has found any in memory that the kernel declares as void or as bytes.
// Such memory is often cast to a struct, whose padding then cannot be told from results.
func DiffersInBytes(views []*View) bool {
	return slices.ContainsFunc(views, func(v *View) bool {
		a, isArray := v.shape.(array)
		return v.differences > 0 && isArray && a.element.Size == 1
	})
}

func (r *region) size() int64 { return int64(len(r.original)) }

// nextMismatch returns the first offset from at on where the copies have different bytes, or else the size.
func (r *region) nextMismatch(at int64) int64 {
	const stride = 256
	a, b := r.jit.Bytes, r.interp.Bytes
	for at+stride <= r.size() && bytes.Equal(a[at:at+stride], b[at:at+stride]) {
		at += stride
	}
	for at < r.size() && a[at] == b[at] {
		at++
	}
	return at
}

// judge counts the element around a byte that differs, unless that byte means nothing. It returns where to go on.
func (r *region) judge(at int64) (next int64) {
	v := r.owner(abi.Address(r.original) + uint64(at))
	origin := int64(v.origin - abi.Address(r.original))
	element, elementStart := v.shape.elementAt(at - origin)
	var differing, packed []part
	for _, p := range scalarsAt(element, at-origin-elementStart) {
		if p.start += origin + elementStart; p.start < 0 || p.start+p.leaf.Size > r.size() {
			p = part{fmt.Sprintf("%s, byte %d,", p.path, at-p.start), untyped, at} // the memory ends inside the scalar
		}
		switch jit, interpreted := r.bits(p.start, p.leaf.Size); {
		case p.leaf.Scalar == "pointer" && interp.IsVirtual(interpreted) && jit != 0:
			return at + 1 // each engine keeps its target in a place of its own
		case !isFloat(p.leaf) || !areNaNs(jit, interpreted, p.leaf.Size):
			differing = append(differing, p)
		case arePackedIntegers(jit, interpreted, p.leaf.Size):
			packed = append(packed, p)
		}
	}
	if differing = append(differing, packed...); differing == nil || r.holdsDefaultNaN(at, origin) {
		return at + 1
	}
	v.differences++
	if v.differences == 1 {
		p := differing[0]
		jit, interpreted := r.bits(p.start, p.leaf.Size)
		v.firstDifference = fmt.Sprintf("%s%s is %s on the JIT and %s on the interpreter",
			v.shape.name(elementStart), p.path, format(p.leaf, jit), format(p.leaf, interpreted))
	}
	return origin + elementStart + element.Size
}

func (r *region) bits(start, size int64) (jit, interpreted uint64) {
	return abi.Decode(r.jit.Bytes[start:], int(size)), abi.Decode(r.interp.Bytes[start:], int(size))
}

// owner returns the view whose type best describes an address.
func (r *region) owner(address uint64) (owner *View) {
	for _, v := range r.views {
		if covers := address >= abi.Address(v.memory) && address < end(v.memory); covers && (owner == nil || v.outranks(owner, address)) {
			owner = v
		}
	}
	return owner
}

// outranks prefers a parameter that can be written through, and then the one that points nearest below the address.
func (v *View) outranks(other *View, address uint64) bool {
	switch {
	case v.indirect != other.indirect:
		return other.indirect
	case v.readOnly != other.readOnly:
		return other.readOnly
	}
	return address-v.origin < address-other.origin
}

// part is a scalar inside an element, with the way to it.
type part struct {
	path  string
	leaf  *ir.Layout
	start int64
}

// scalarsAt returns the scalars of a type that hold an offset. There is none in padding. In a union there is one
// for each member, since any of them may be the one that was written.
func scalarsAt(layout *ir.Layout, offset int64) (parts []part) {
	descend := func(step string, inner *ir.Layout, base int64) {
		for _, p := range scalarsAt(inner, offset-base) {
			parts = append(parts, part{step + p.path, p.leaf, base + p.start})
		}
	}
	switch {
	case layout == nil || offset >= layout.Size:
	case layout.Scalar != "" && layout.Len == 1:
		return []part{{leaf: layout}}
	case layout.IsUnion():
		for _, member := range layout.Fields {
			descend(member.Selector(), member.Layout, 0)
		}
	default:
		descend(layout.InnerAt(offset))
	}
	return parts
}

func isFloat(leaf *ir.Layout) bool {
	return leaf.Scalar == "half" || leaf.Scalar == "float" || leaf.Scalar == "double"
}

func floatOf(bits uint64, size int64) float64 {
	switch size {
	case 2:
		return floatOf(ir.Eval(ir.OpHalfToF, ir.F32, ir.I16, bits, 0, 0), 4)
	case 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func areNaNs(a, b uint64, size int64) bool {
	return math.IsNaN(floatOf(a, size)) && math.IsNaN(floatOf(b, size))
}

// arePackedIntegers reports whether two NaNs are both small negative integers by their bits, as as_float(-2) is.
func arePackedIntegers(a, b uint64, size int64) bool {
	const smallBits = 20
	return size >= 4 && (a&b)>>smallBits == 1<<(8*size-smallBits)-1
}

// holdsDefaultNaN finds NaNs that were stored through a cast or a union. Small negative integers are NaNs by their bits too,
// so one of the two has to be the NaN that arithmetic makes, which has no payload.
func (r *region) holdsDefaultNaN(at, origin int64) bool {
	for _, nan := range [...]struct {
		size int64
		bits uint64
	}{{4, 0x7fc00000}, {8, 0x7ff8 << 48}} {
		start, sign := origin+(at-origin)&-nan.size, uint64(1)<<(8*nan.size-1)
		if start < 0 || start+nan.size > r.size() {
			continue
		}
		if a, b := r.bits(start, nan.size); (a&^sign == nan.bits || b&^sign == nan.bits) && areNaNs(a, b, nan.size) {
			return true
		}
	}
	return false
}

func format(leaf *ir.Layout, bits uint64) string {
	switch {
	case isFloat(leaf) && arePackedIntegers(bits, bits, leaf.Size):
		return "the bits of " + format(scalar("int", leaf.Size), bits)
	case isFloat(leaf):
		return strconv.FormatFloat(floatOf(bits, leaf.Size), 'g', -1, int(max(8*leaf.Size, 32)))
	case leaf.Scalar == "pointer":
		return fmt.Sprintf("%#x", bits)
	case leaf.Scalar[0] == 'u':
		return strconv.FormatUint(bits, 10)
	}
	unused := 64 - 8*leaf.Size
	return strconv.FormatInt(int64(bits)<<unused>>unused, 10)
}
