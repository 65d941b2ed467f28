package plan

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/ir"
)

// Arrays of records. No host sees local or private memory, so a variable there may have any layout, if all its accesses
// are in sight. Lanes that take neighbouring structs are best served by an array for each field. So are those that rotate or
// permute explicit vectors, which otherwise move well enough whole. Lanes that gather want their records whole.

// maxRecordFields is the most elements in a record that is taken apart.
const maxRecordFields = 16

// RecordArray is a variable whose fields are to lie apart.
type RecordArray struct {
	kernel.Object
	RecordSize, FieldSize int64
	// Offsets gives, for each pointer into it, the sum of the constant steps from its start.
	Offsets map[*ir.Value]int64

	accesses []*ir.Value
	isHidden bool // some use is no plain access
}

// FindRecordArrays takes the kernel normalized, with its inputs just bound.
func (p *Planner) FindRecordArrays() []*RecordArray {
	k := p.k
	arrays := p.recordArraysAmong(k.Locals)
	if len(arrays) == 0 {
		return nil
	}
	varying := map[*ir.Value]shape.Likely{}
	for access, likely := range k.Program.Analyze(k.Func, k.LanesAlong(k.Func, 0, BaseWidth)).LikelyAccesses() {
		varying[access] = likely
	}
	return slices.DeleteFunc(arrays, func(a *RecordArray) bool { return !a.gainsApart(varying) })
}

// FindPrivateRecordArrays is for work-items that run one at a time, where the iterations of a loop may be the lanes.
func (p *Planner) FindPrivateRecordArrays() []*RecordArray {
	var variables []kernel.Object
	for _, v := range p.k.Func.Entry().Values {
		if v.Op == ir.OpAlloca {
			variables = append(variables, kernel.Object{Start: v, Size: v.Variable().Size})
		}
	}
	return slices.DeleteFunc(p.recordArraysAmong(variables), func(a *RecordArray) bool {
		return a.Size/a.RecordSize < IterationLanes || !a.gainsApart(nil)
	})
}

// recordArraysAmong follows the pointers into each variable.
func (p *Planner) recordArraysAmong(variables []kernel.Object) (arrays []*RecordArray) {
	if len(variables) == 0 || p.k.Analyses(p.k.Func).Loops().Irreducible || !p.k.Rules.Has(rule.FieldsApart) {
		return nil
	}
	owners := map[*ir.Value]*RecordArray{}
	for _, variable := range variables {
		a := &RecordArray{Object: variable, Offsets: map[*ir.Value]int64{variable.Start: 0}}
		arrays, owners[variable.Start] = append(arrays, a), a
	}
	order := p.k.Analyses(p.k.Func).BlockOrder().Blocks
	for _, b := range order {
		for _, v := range b.Values {
			if v.Op == ir.OpPtrAdd && owners[v.Args[0]] != nil {
				owners[v] = owners[v.Args[0]]
				owners[v].noteStep(v)
			}
		}
	}
	for v := range p.k.Func.Values {
		for i, arg := range v.Args {
			if arg.Type.IsPtr() && owners[arg] != nil && v.Op != ir.OpPtrAdd {
				owners[arg].noteUse(v, i)
			}
		}
	}
	return slices.DeleteFunc(arrays, func(a *RecordArray) bool { return !a.hasRecords() })
}

func (a *RecordArray) noteStep(step *ir.Value) {
	a.Offsets[step] = a.Offsets[step.Args[0]]
	if index := step.Args[1]; index.IsConst() {
		a.Offsets[step] += index.Int() * int64(step.Aux)
	} else {
		a.RecordSize = ir.GCD(a.RecordSize, int64(step.Aux))
	}
}

func (a *RecordArray) noteUse(v *ir.Value, arg int) {
	isAccess := arg == 0 && (isLoadOrStore(v) || v.Op.In(ir.ClassAtomic))
	if !isAccess {
		a.isHidden = true
		return
	}
	size := int64(v.DataType().ElemSize())
	isField := (a.FieldSize == 0 || a.FieldSize == size) && a.Offsets[v.Args[0]]%size == 0
	a.FieldSize, a.accesses, a.isHidden = size, append(a.accesses, v), a.isHidden || !isField
}

// hasRecords reports whether every index steps over whole records, and every access takes whole fields.
func (a *RecordArray) hasRecords() bool {
	if a.isHidden || a.FieldSize == 0 || a.RecordSize <= a.FieldSize {
		return false
	}
	return a.RecordSize%a.FieldSize == 0 && a.Size%a.RecordSize == 0 && a.RecordSize <= maxRecordFields*a.FieldSize
}

// gainsApart takes what is likely of each access whose address varies.
func (a *RecordArray) gainsApart(varying map[*ir.Value]shape.Likely) bool {
	var hasVectors, permutes bool
	for _, access := range a.accesses {
		likely, varies := varying[access]
		if varies && (likely.Order == shape.Unordered || likely.IsSparse()) {
			return false
		}
		hasVectors, permutes = hasVectors || access.DataType().IsVector(), permutes || likely.Order >= shape.Rotated
	}
	return permutes || !hasVectors
}
