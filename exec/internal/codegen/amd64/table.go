package amd64

import (
	"math/bits"

	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/expand"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

// fitsTable reports whether shuffles of a whole table beat one load for each lane.
func (l Level) fitsTable(a expand.Access) bool {
	inWords := a.Where().Type.Kind == ir.KindI32 && a.ElemSize() <= wordBytes
	if !l.evex {
		return inWords && a.ElemSize() == wordBytes && a.Lanes() >= ymmBytes/wordBytes && a.TableBytes() <= 2*ymmBytes
	}
	return inWords && a.TableBytes() <= min(a.Lanes(), maxWords)*zmmBytes
}

// lookUp picks a word for each lane from every two registers of a table, and chooses among those by the
// higher bits of the index.
func (s *selector) lookUp(a expand.Access) []mir.Value {
	if !s.evex {
		return s.lookUpInHalves(a)
	}
	at, indexes := s.Address(a.Pointer()), s.Parts(a.Where())
	registers, perWord := (a.TableBytes()+zmmBytes-1)/zmmBytes, wordBytes/a.ElemSize()
	row := func(i int) mir.Value { return s.loadBytes(at.Plus(i*zmmBytes), zmmBytes) }
	return s.Each(s.Plan.Shape(a.Value), func(i int, size uint8) mir.Value {
		words := indexes[i]
		if perWord > 1 {
			words = s.opImm(x86.VPSRLD, size, bits.TrailingZeros(uint(perWord)), words)
		}
		var pick func(first, n int) mir.Value
		pick = func(first, n int) mir.Value {
			switch n {
			case 1:
				return s.op(x86.VPERMPS, zmmBytes, words, row(first))
			case 2:
				return s.op(x86.VPERMT2PS, zmmBytes, row(first), words, row(first+1))
			}
			half := 1 << (bits.Len(uint(n-1)) - 1)
			low, high := pick(first, half), pick(first+half, n-half)
			isHigh := s.op(x86.VPTESTMD, size, words, s.Repeated(uint64(half*maxWords), split.Narrow))
			return s.blendByOpmask(isHigh, high, low, split.Narrow, size)
		}
		if perWord == 1 {
			return pick(0, registers)
		}
		// A rotation ignores the bits of the count that chose the word.
		return s.op(x86.VPRORVD, size, pick(0, registers), s.opImm(x86.VPSLLD, size, bits.TrailingZeros(uint(8*a.ElemSize())), indexes[i]))
	})
}

// lookUpInHalves picks from one or two registers of AVX2, and chooses by the bit of the index that tells them apart.
func (s *selector) lookUpInHalves(a expand.Access) []mir.Value {
	const halfBitToSign = 31 - 3
	at, indexes := s.Address(a.Pointer()), s.Parts(a.Where())
	return s.Each(s.Plan.Shape(a.Value), func(i int, _ uint8) mir.Value {
		pick := func(half int) mir.Value {
			return s.op(x86.VPERMPS, ymmBytes, indexes[i], s.loadBytes(at.Plus(half*ymmBytes), ymmBytes))
		}
		if a.TableBytes() <= ymmBytes {
			return pick(0)
		}
		return s.op(x86.VBLENDVPS, ymmBytes, pick(0), pick(1), s.opImm(x86.VPSLLD, ymmBytes, halfBitToSign, indexes[i]))
	})
}
