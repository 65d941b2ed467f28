package mir

import "github.com/weftcl/weft/internal/ir"

// Reloc asks the loader to write the 64-bit address of byte Target of the image at byte Offset.
type Reloc struct{ Offset, Target int }

// Import asks it to write there the address of the external global with that number.
type Import struct{ Offset, Global int }

// Literal is the contents of a vector register, of which a target uses as much as it has.
type Literal [64]byte

// Pool is the Data area, which all functions of an image share.
type Pool struct {
	Bytes        []byte
	Relocs       []Reloc
	Imports      []Import
	literalBytes int
	literals     map[Literal]int32
	globals      map[*ir.Global]int32
	imports      map[int]int32
}

// NewPool returns an empty pool for a target whose vector registers have the given size.
func NewPool(vectorBytes int) *Pool {
	return &Pool{literalBytes: vectorBytes, literals: map[Literal]int32{}, globals: map[*ir.Global]int32{}, imports: map[int]int32{}}
}

func (p *Pool) reserve(size, align int64) int32 {
	start := ir.AlignUp(int64(len(p.Bytes)), max(align, 1))
	p.Bytes = append(p.Bytes, make([]byte, start+size-int64(len(p.Bytes)))...)
	return int32(start)
}

// Literal returns where the pool holds l.
func (p *Pool) Literal(l Literal) Address {
	clear(l[p.literalBytes:])
	offset, ok := p.literals[l]
	if !ok {
		offset = p.reserve(int64(p.literalBytes), int64(p.literalBytes))
		copy(p.Bytes[offset:], l[:])
		p.literals[l] = offset
	}
	return Address{Area: Data, Disp: offset}
}

// LiteralAt returns the literal at an offset that Literal gave.
func (p *Pool) LiteralAt(offset int32) []byte { return p.Bytes[offset:][:p.literalBytes] }

// Import returns where the pool holds the address of an external global.
func (p *Pool) Import(global int) Address {
	offset, ok := p.imports[global]
	if !ok {
		offset = p.reserve(8, 8)
		p.imports[global], p.Imports = offset, append(p.Imports, Import{Offset: int(offset), Global: global})
	}
	return Address{Area: Data, Disp: offset}
}

// Global returns where the pool holds g, adding it and all that it points to.
func (p *Pool) Global(g *ir.Global) Address {
	offset, ok := p.globals[g]
	if !ok {
		offset = p.reserve(g.Size, g.Align)
		copy(p.Bytes[offset:], g.Data)
		p.globals[g] = offset
		for _, r := range g.Relocs {
			target := int(p.Global(r.Target).Disp) + int(r.Addend)
			p.Relocs = append(p.Relocs, Reloc{Offset: int(offset) + int(r.Offset), Target: target})
		}
	}
	return Address{Area: Data, Disp: offset}
}
