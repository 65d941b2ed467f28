package amd64

import (
	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
)

// packedArithmetic translates one part of an operation on the small integers within each word.
func (s *selector) packedArithmetic(v *ir.Value, part int, size uint8) mir.Value {
	x, y := s.Parts(v.Args[0])[part], s.Parts(v.Args[1])[part]
	if v.Op == ir.OpByteDistances {
		return s.op(x86.VPSUBB, size, s.op(x86.VPMAXUB, size, x, y), s.op(x86.VPMINUB, size, x, y))
	}
	sum := s.Parts(v.Args[2])[part]
	switch {
	case v.Op == ir.OpDotHalves:
		return s.addHalfProducts(sum, x, y, size)
	case !s.has(target.DotProducts):
		return s.addByteProductsInHalves(v, sum, x, y, size)
	case v.Op == ir.OpDotUS:
		return s.op(s.dotOp(x86.VPDPBUSD), size, sum, x, y)
	}
	// The instruction takes unsigned bytes and then signed ones. Flipping the top bits of x makes it the other kind,
	// and is off by 128 times the sum of y, which sums with the same y share.
	tops := s.Repeated(0x80808080, split.Narrow)
	dot := func(sum, x, y mir.Value) mir.Value {
		if v.Op == ir.OpDotUU {
			x, y = y, x
		}
		return s.op(s.dotOp(x86.VPDPBUSD), size, sum, x, y)
	}
	return s.op(x86.VPSUBD, size, dot(sum, s.op(x86.VPXOR, size, x, tops), y), dot(s.Zeros(), tops, y))
}

// dotOp returns the level's form of a VNNI instruction. Processors may have either without the other.
func (l Level) dotOp(op x86.Op) x86.Op {
	if l.evex {
		return op
	}
	return op + x86.VPDPBUSDVex - x86.VPDPBUSD
}

func (s *selector) addHalfProducts(sum, x, y mir.Value, size uint8) mir.Value {
	if s.has(target.DotProducts) && !s.IsLiteral(sum, backend.AllZeros) {
		return s.op(s.dotOp(x86.VPDPWSSD), size, sum, x, y)
	}
	products := s.op(x86.VPMADDWD, size, x, y)
	if s.IsLiteral(sum, backend.AllZeros) {
		return products
	}
	return s.op(x86.VPADDD, size, sum, products)
}

// addByteProductsInHalves multiplies the even bytes, and then the odd ones, as 16-bit integers.
func (s *selector) addByteProductsInHalves(v *ir.Value, sum, x, y mir.Value, size uint8) mir.Value {
	if v.Op == ir.OpDotUS && s.cannotSaturate(v.Args[0], v.Args[1]) {
		return s.addHalfProducts(sum, s.op(x86.VPMADDUBSW, size, x, y), s.Repeated(0x00010001, split.Narrow), size)
	}
	evenX, oddX := s.bytesAsHalves(x, v.Op == ir.OpDotSS, size)
	evenY, oddY := s.bytesAsHalves(y, v.Op != ir.OpDotUU, size)
	return s.addHalfProducts(s.addHalfProducts(sum, evenX, evenY, size), oddX, oddY, size)
}

// cannotSaturate reports whether two products of unsigned and signed bytes surely have a sum of 16 bits.
func (s *selector) cannotSaturate(unsigned, signed *ir.Value) bool {
	return s.Range(unsigned).Ones()&0x80808080 == 0 || s.Range(signed).Ones()&0xc0c0c0c0 == 0
}

func (s *selector) bytesAsHalves(x mir.Value, signed bool, size uint8) (even, odd mir.Value) {
	if signed {
		return s.opImm(x86.VPSRAW, size, 8, s.opImm(x86.VPSLLW, size, 8, x)), s.opImm(x86.VPSRAW, size, 8, x)
	}
	return s.op(x86.VPAND, size, x, s.Repeated(0x00ff00ff, split.Narrow)), s.opImm(x86.VPSRLW, size, 8, x)
}
