package lower

import (
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/internal/ir"
)

// element lowers a pointer that is about to be followed. If it indexes an array inside a larger object, it
// gets the array's length, since the checker would else notice only an access outside the whole.
func (b *function) element(e typed.Expr) *ir.Value {
	offset, ok := e.(*typed.Offset)
	if !ok {
		return b.pointer(e)
	}
	address, added := b.offset(offset)
	// By custom, an array of one stands for any length.
	if array := decayed(offset.X); added && array != nil && array.Type().Len > 1 && isInner(array) {
		address.Sym = ir.ArrayLen(array.Type().Len)
	}
	return address
}

// decayed returns the array whose first element e points to, or nil.
func decayed(e typed.Expr) typed.Expr {
	if address, ok := e.(*typed.Address); ok && address.X.Type().IsArray() && address.T.Elem.Size() != address.X.Type().Size() {
		return address.X
	}
	return nil
}

// isInner reports whether an array is a member, or a row other than a[0], through which programs reach all of a.
func isInner(array typed.Expr) bool {
	switch array := array.(type) {
	case *typed.Member:
		return true
	case *typed.Deref:
		row, ok := array.X.(*typed.Offset)
		return ok && !isZero(row.Index)
	}
	return false
}

func isZero(e typed.Expr) bool {
	constant, ok := withoutWidening(e).(*typed.Const)
	return ok && constant.Bits == 0
}
