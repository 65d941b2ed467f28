package check

import (
	"slices"

	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// This file evaluates what folding leaves: vectors, addresses, and reads of constant objects.

// integerConstant returns the value of an integer constant expression, or nil after an error.
func (c *checker) integerConstant(x syntax.Expr, notConstant string) *typed.Const {
	e := c.value(x)
	if isInvalid(e) {
		return nil
	}
	if !e.Type().IsInteger() {
		c.fail(x, "expected an integer constant, not %s", e.Type().Quoted())
		return nil
	}
	value := lanesOf(e)
	if value == nil {
		c.fail(x, "%s", notConstant)
		return nil
	}
	return &typed.Const{Node: node(e.Type(), x), Bits: value[0]}
}

// address is a place in a static object or, with no base, a plain number.
type address struct {
	base   *ir.Global
	offset int64
}

// read fills zeroed bytes from the object, if it is constant, has them and is defined by now.
func (a address) read(to []byte) bool {
	if a.base == nil || a.base.Space != ir.SpaceConstant || a.base.Declared || a.offset < 0 || a.offset > a.base.Size-int64(len(to)) {
		return false
	}
	copy(to, a.base.Data[min(a.offset, int64(len(a.base.Data))):])
	return true
}

// locate returns the address of the object e, if that is constant.
func locate(e typed.Expr) (address, bool) {
	switch e := e.(type) {
	case *typed.Ref:
		return address{base: e.Var.Static}, e.Var.Static != nil && e.Var.Static.Space != ir.SpaceLocal
	case *typed.Literal:
		return address{base: e.Var.Static}, e.Var.Static != nil
	case *typed.Deref:
		return addressIn(e.X)
	case *typed.Member:
		at, ok := locate(e.X)
		return address{at.base, at.offset + e.Offset}, ok
	}
	return address{}, false
}

// addressIn returns the value of a pointer, or of an integer made from one, if that is constant.
func addressIn(e typed.Expr) (address, bool) {
	switch e := e.(type) {
	case *typed.Const:
		return address{offset: int64(e.Bits)}, true
	case *typed.Address:
		return locate(e.X)
	case *typed.Convert:
		if e.X.Type().IsPointer() {
			return addressIn(e.X)
		}
	case *typed.Offset:
		at, ok := addressIn(e.X)
		index := lanesOf(e.Index)
		if index == nil {
			break
		}
		bytes := e.Index.Type().IR().Signed(index[0]) * e.T.Elem.Size()
		if e.Subtract {
			bytes = -bytes
		}
		return address{at.base, at.offset + bytes}, ok
	case *typed.Load:
		if at, ok := locate(e.X); ok && at.base != nil && at.base.Space == ir.SpaceConstant {
			for _, r := range at.base.Relocs {
				if r.Offset == at.offset {
					return address{r.Target, r.Addend}, true
				}
			}
		}
	}
	return address{}, false
}

// lanesOf returns the lanes of a scalar or vector, or nil if it is not constant.
func lanesOf(e typed.Expr) []uint64 {
	switch e := e.(type) {
	case *typed.Const:
		return slices.Repeat([]uint64{e.Bits}, int(max(e.T.Lanes, 1)))
	case *typed.Load:
		return lanesOf(e.X)
	case *typed.Ref, *typed.Deref, *typed.Member:
		return lanesAt(e)
	case *typed.Literal:
		if parts := e.Init.Parts; len(parts) == 1 && parts[0].Value != nil && !e.T.IsAggregate() {
			return lanesOf(parts[0].Value)
		}
	case *typed.Address, *typed.Offset:
		if at, ok := addressIn(e); ok && at.base == nil {
			return []uint64{uint64(at.offset)}
		}
	case *typed.Distance:
		x, okX := addressIn(e.X)
		if y, okY := addressIn(e.Y); okX && okY && x.base == y.base {
			return []uint64{uint64((x.offset - y.offset) / max(e.X.Type().Elem.Size(), 1))}
		}
	case *typed.Convert:
		if !e.T.IsVoid() {
			return eachLane(lanesOf(e.X), func(_ int, x uint64) uint64 { return foldConvert(x, e.X.Type(), e.T) })
		}
	case *typed.Unary:
		return eachLane(lanesOf(e.X), func(_ int, x uint64) uint64 { return foldUnary(e.Op, e.X.Type(), x) })
	case *typed.Binary:
		return binaryLanes(e)
	case *typed.Conditional:
		return chosenLanes(e)
	case *typed.Vector:
		return joinedLanes(e)
	case *typed.Swizzle:
		if x := lanesOf(e.X); x != nil {
			return eachLane(make([]uint64, len(e.Lanes)), func(i int, _ uint64) uint64 { return x[min(int(e.Lanes[i]), len(x)-1)] })
		}
	case *typed.Reinterpret:
		if x := lanesOf(e.X); x != nil {
			data := make([]byte, e.T.Size())
			putLanes(data, e.X.Type(), x...)
			return getLanes(data, e.T)
		}
	}
	return nil
}

func eachLane(lanes []uint64, change func(i int, x uint64) uint64) []uint64 {
	for i, x := range lanes {
		lanes[i] = change(i, x)
	}
	return lanes
}

func lanesAt(object typed.Expr) []uint64 {
	t := object.Type()
	at, ok := locate(object)
	if !ok || !t.IsNumeric() && t.Kind != types.KindSampler || t.Quals&types.Volatile != 0 {
		return nil
	}
	data := make([]byte, t.Size())
	overlaps := func(r ir.Reloc) bool { return r.Offset < at.offset+t.Size() && at.offset < r.Offset+8 }
	if !at.read(data) || slices.ContainsFunc(at.base.Relocs, overlaps) {
		return nil
	}
	return getLanes(data, t)
}

func binaryLanes(e *typed.Binary) []uint64 {
	x := lanesOf(e.X)
	if x == nil {
		return nil
	}
	t, y := e.X.Type(), lanesOf(e.Y)
	switch {
	case y == nil || e.Op == token.Comma:
		return y
	case typed.IsLogical(e.Op) && !t.IsVector():
		x[0], y[0], t = foldConvert(x[0], t, types.Bool), foldConvert(y[0], e.Y.Type(), types.Bool), types.Bool
	case dividesByZero(e.Op, t, slices.Min(y)):
		return nil
	}
	return eachLane(x, func(i int, x uint64) uint64 { return foldBinary(e.Op, t, x, y[i]) })
}

func chosenLanes(e *typed.Conditional) []uint64 {
	t, cond := e.Cond.Type(), lanesOf(e.Cond)
	switch {
	case cond == nil:
		return nil
	case !t.IsVector() && foldConvert(cond[0], t, types.Bool) != 0:
		return lanesOf(e.X)
	case !t.IsVector():
		return lanesOf(e.Y)
	}
	x := lanesOf(e.X)
	if x == nil {
		return nil
	}
	return eachLane(lanesOf(e.Y), func(i int, y uint64) uint64 {
		if t.IR().Signed(cond[i]) < 0 {
			return x[i]
		}
		return y
	})
}

func joinedLanes(e *typed.Vector) (lanes []uint64) {
	for _, part := range e.Parts {
		x := lanesOf(part)
		if x == nil {
			return nil
		}
		lanes = append(lanes, x...)
	}
	return slices.Repeat(lanes, int(e.T.Lanes)/len(lanes))
}
