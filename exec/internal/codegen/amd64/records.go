package amd64

import (
	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
)

// Records that lie far apart move one by one, sixteen bytes at a time. Each block of a register then
// holds a square of records by fields, which a transposition turns into fields by records.

// square is the rows of that matrix: four for narrow lanes, and two for wide ones.
type square [blockWords]mir.Value

func (s *selector) transpose(rows square, laneBytes int, size uint8) square {
	const lowPairs, highPairs = 0b01_00_01_00, 0b11_10_11_10
	pairs := func(x, y mir.Value) (low, high mir.Value) {
		return s.opImm(x86.VSHUFPS, size, lowPairs, x, y), s.opImm(x86.VSHUFPS, size, highPairs, x, y)
	}
	out, undoes := s.transposed[rows]
	switch {
	case undoes:
		return out
	case laneBytes == split.Wide:
		out[0], out[1] = pairs(rows[0], rows[1])
	default:
		for i, op := range [...]x86.Op{x86.VUNPCKLPS, x86.VUNPCKHPS} {
			out[2*i], out[2*i+1] = pairs(s.op(op, size, rows[0], rows[1]), s.op(op, size, rows[2], rows[3]))
		}
	}
	s.transposed[out] = rows
	return out
}

func (s *selector) loadRecords(b *batch) {
	var addresses [maxWords]mir.Address
	record := func(lane, field int) mir.Address {
		if addresses[lane].Area == mir.NoArea {
			addresses[lane] = s.recordAddress(b, lane)
		}
		return addresses[lane].Plus(field * b.ElemSize())
	}
	side := xmmBytes / b.laneBytes
	for k := 0; k < len(b.fields); {
		n := min(len(b.fields)-k, side)
		if n == 1 || b.ElemSize() < b.laneBytes {
			b.fields[k] = s.loadField(b, func(lane int) mir.Address { return record(lane, k) })
			k++
			continue
		}
		var rows square
		for i := range side {
			rows[i] = rows[0]
			if i < b.len {
				rows[i] = s.joinBlocks((b.len-i+side-1)/side, func(block int) mir.Value {
					return s.loadBytes(record(i+block*side, k), n*b.laneBytes)
				})
			}
		}
		columns := s.transpose(rows, b.laneBytes, b.size)
		k += copy(b.fields[k:], columns[:n])
	}
}

// loadField reads one element for each lane. Broadcasts from memory and blends leave the shuffle port free,
// but AVX-512 would need a mask register for each lane.
func (s *selector) loadField(b *batch, address func(lane int) mir.Address) mir.Value {
	switch size := b.ElemSize(); {
	case size < b.laneBytes:
		return s.Unpack(s.insertElements(b.len, size, address), size, b.size, s.IsSigned(b.Value))
	case s.evex:
		return s.insertElements(b.len, size, address)
	}
	broadcast, perLane := byWidth(b.Type, x86.VBROADCASTSS, x86.VPBROADCASTQ), b.laneBytes/wordBytes
	r := s.opAt(broadcast, b.size, address(0), 0, mir.Memory)
	for lane := 1; lane < b.len; lane++ {
		r = s.opImm(x86.VBLENDPS, b.size, (1<<perLane-1)<<(lane*perLane), r, s.opAt(broadcast, b.size, address(lane), 0, mir.Memory))
	}
	return r
}

// insertElements reads n elements, and packs them at the start of a register.
func (s *selector) insertElements(n, size int, address func(i int) mir.Address) mir.Value {
	perBlock := xmmBytes / size
	return s.joinBlocks((n+perBlock-1)/perBlock, func(block int) mir.Value {
		first := block * perBlock
		r := s.loadBytes(address(first), size)
		for i := first + 1; i < min(first+perBlock, n); i++ {
			r = s.opAt(insertOps[size], xmmBytes, address(i), i-first, r, mir.Memory)
		}
		return r
	})
}

// storeRecords writes the lanes in order, since their records may overlap.
func (s *selector) storeRecords(b *batch) {
	side, size := xmmBytes/b.laneBytes, b.ElemSize()
	for lane := range b.len {
		at := s.recordAddress(b, lane)
		for k := 0; k < len(b.fields); {
			n := min(len(b.fields)-k, side)
			if n == 1 || size < b.laneBytes {
				s.storeElement(at.Plus(k*size), s.block(b.fields[k], lane/side), size, lane%side*b.laneBytes)
				k++
				continue
			}
			if pair := b.fields[k:]; n == 2 && size == split.Narrow {
				op := [...]x86.Op{x86.VUNPCKLPS, x86.VUNPCKHPS}[lane%side/2]
				s.storeElement(at.Plus(k*size), s.block(s.op(op, b.size, pair[0], pair[1]), lane/side), 2*size, lane%2*2*size)
				break
			}
			var columns square
			for i := range side {
				columns[i] = b.fields[k+min(i, n-1)]
			}
			row := s.transpose(columns, b.laneBytes, b.size)[lane%side]
			s.storeBytes(at.Plus(k*size), s.block(row, lane/side), n*size)
			k += n
		}
	}
}
