package opencl

import (
	"math"
	"math/bits"
)

// A region is a box of bytes in linear memory. Its rows ascend and do not overlap. Every transfer, of
// buffers or images, is a copy between two regions of the same size.
type region struct {
	offset               uint64
	size                 [3]uint64 // the bytes of a row, the rows of a slice, the slices
	rowPitch, slicePitch uint64
}

func linearRegion(offset, size uint64) region {
	return packedRegion(offset, [3]uint64{size, 1, 1})
}

func packedRegion(offset uint64, size [3]uint64) region {
	return region{offset: offset, size: size, rowPitch: size[0], slicePitch: mulAdd(size[0], size[1], 0)}
}

// Rect places a region in a buffer or in the host's memory. Pitches of 0 leave no gaps.
type Rect struct {
	Origin               *[3]uint64
	RowPitch, SlicePitch uint64
}

// place returns the region of a size at the rectangle, whose side of the transfer names it in errors.
func (r Rect) place(side string, size *[3]uint64) (region, error) {
	switch {
	case r.Origin == nil:
		return region{}, missing("the " + side + " origin")
	case size == nil:
		return region{}, missing("the region")
	case size[0] == 0 || size[1] == 0 || size[2] == 0:
		return region{}, invalidValue("region %v is empty", *size)
	}
	placed, err := pitchedRegion(side, *size, r.RowPitch, r.SlicePitch)
	if err != nil {
		return region{}, err
	}
	if placed.slicePitch%placed.rowPitch != 0 {
		return region{}, invalidValue("%s slice pitch %d is not a multiple of row pitch %d", side, placed.slicePitch, placed.rowPitch)
	}
	placed.offset = mulAdd(r.Origin[2], placed.slicePitch, mulAdd(r.Origin[1], placed.rowPitch, r.Origin[0]))
	return placed, nil
}

func pitchedRegion(side string, size [3]uint64, rowPitch, slicePitch uint64) (region, error) {
	if rowPitch == 0 {
		rowPitch = size[0]
	}
	slice := mulAdd(size[1], rowPitch, 0)
	if slicePitch == 0 {
		slicePitch = slice
	}
	switch {
	case rowPitch < size[0]:
		return region{}, invalidValue("%s row pitch %d is less than a row of %d bytes", side, rowPitch, size[0])
	case slicePitch < slice:
		return region{}, invalidValue("%s slice pitch %d is less than a slice of %d bytes", side, slicePitch, slice)
	}
	return region{size: size, rowPitch: rowPitch, slicePitch: slicePitch}, nil
}

// mulAdd returns a*b + c, or the largest number if that overflows, which no bounds check lets pass.
func mulAdd(a, b, c uint64) uint64 {
	high, low := bits.Mul64(a, b)
	sum, carry := bits.Add64(low, c, 0)
	if high|carry != 0 {
		return math.MaxUint64
	}
	return sum
}

// span returns the distance from the region's first byte to the end of its last.
func (r region) span() uint64 {
	return mulAdd(r.size[2]-1, r.slicePitch, mulAdd(r.size[1]-1, r.rowPitch, r.size[0]))
}

func (r region) end() uint64  { return mulAdd(1, r.offset, r.span()) }
func (r region) rows() uint64 { return r.size[1] * r.size[2] }
func (r region) packed() bool { return r.span() == r.size[0]*r.rows() }

// row returns the offset of a row, counting through all slices.
func (r region) row(i uint64) uint64 {
	return r.offset + i/r.size[1]*r.slicePitch + i%r.size[1]*r.rowPitch
}

// overlaps reports whether two regions of one memory share a byte.
func (r region) overlaps(other region) bool {
	if r.end() <= other.offset || other.end() <= r.offset {
		return false
	}
	for i, j := uint64(0), uint64(0); i < r.rows() && j < other.rows(); {
		switch mine, theirs := r.row(i), other.row(j); {
		case mine+r.size[0] <= theirs:
			i++
		case theirs+other.size[0] <= mine:
			j++
		default:
			return true
		}
	}
	return false
}

// A view is a region with the memory that it lies in.
type view struct {
	region
	memory []byte
}

func (v view) rowBytes(i uint64) []byte { return v.memory[v.row(i):][:v.size[0]] }
func (v view) spanBytes() []byte        { return v.memory[v.offset:v.end()] }

func (v view) copyFrom(c *Context, from view) {
	move := func(to, from []byte) {
		c.platform.executor.Copy(to, from)
		c.memory().Copied(to, from)
	}
	if v.packed() && from.packed() {
		move(v.spanBytes(), from.spanBytes())
		return
	}
	for i := range v.rows() {
		move(v.rowBytes(i), from.rowBytes(i))
	}
}

func (v view) fill(c *Context, pattern []byte) {
	v.eachRun(func(run []byte) {
		c.platform.executor.Fill(run, pattern)
		c.memory().Written(run)
	})
}

// eachRun visits the view's bytes: all at once if they have no gaps, and else by rows.
func (v view) eachRun(visit func([]byte)) {
	if v.packed() {
		visit(v.spanBytes())
		return
	}
	for i := range v.rows() {
		visit(v.rowBytes(i))
	}
}
