package checker

import "math/bits"

// The shadow of memory remembers accesses. It is cut into pages, each of which takes only the planes that it
// needs, with one record for each of the largest cells that no access has divided.

const (
	pageSize     = 4096
	maxCellShift = 6
)

// plane is a kind of access. Memory keeps one plain write, since two would race, and two of each other
// kind, so that one is likely to be by a stranger to whoever comes next.
type plane uint8

const (
	written plane = iota
	read
	readEarlier
	updated
	updatedEarlier
	loaded // atomically
	loadedEarlier
	numPlanes
)

type page struct {
	shift  int   // a cell has 1<<shift bytes
	used   uint8 // a bit for each plane that exists
	planes [numPlanes][]record
}

// pageTable is indexed by address over pageSize.
type pageTable map[uint64]*page

// page returns the shadow at an address in the object.
func (o *object) page(address uint64) *page {
	slot := at(&o.pages, int(address/pageSize-o.address/pageSize))
	if *slot == nil {
		*slot = o.table[address/pageSize]
		if *slot == nil {
			*slot = &page{shift: maxCellShift}
			o.table[address/pageSize] = *slot
		}
	}
	return *slot
}

// cells returns those that cover a range of the page exactly.
func (p *page) cells(start, end uint64) (first, limit uint64) {
	if (start|end)&(1<<p.shift-1) != 0 {
		p.divide(bits.TrailingZeros64(start | end))
	}
	return start >> p.shift, end >> p.shift
}

func (p *page) divide(shift int) {
	for i, coarse := range p.planes {
		if coarse != nil {
			p.planes[i] = make([]record, pageSize>>shift)
			for cell := range p.planes[i] {
				p.planes[i][cell] = coarse[cell>>(p.shift-shift)]
			}
		}
	}
	p.shift = shift
}

func (p *page) record(plane plane, cell uint64) *record {
	if p.planes[plane] == nil {
		p.planes[plane], p.used = make([]record, pageSize>>p.shift), p.used|1<<plane
	}
	return &p.planes[plane][cell]
}
