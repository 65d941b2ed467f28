package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Address spaces. Generic pointers get theirs back. The folder keeps casts outermost, so a space is lost only where pointers
// meet, in a phi or a select, or pass to a function that stays a call. A pointer whose sources all agree gets a twin in
// their space, and becomes a cast of that:
//
//	%p = select ptr.generic %c, (bitcast %a), (bitcast %b)     =>     %q = select ptr.local %c, %a, %b
//	                                                                  %p = bitcast ptr.generic %q

func isGeneric(v *ir.Value) bool { return v.Type == ir.Ptr(ir.SpaceGeneric) }

func passesPointers(v *ir.Value) bool {
	return isGeneric(v) && analysis.IsDerived(v) && v.Op != ir.OpBitcast
}

func inferSpaces(f *function) bool {
	var pointers []*ir.Value
	for v := range f.Values {
		if passesPointers(v) && f.Pointers().Space(v) != ir.SpaceGeneric {
			pointers = append(pointers, v)
		}
	}
	if len(pointers) == 0 {
		return false
	}
	twins := make([]*ir.Value, f.NumValues())
	for _, v := range pointers {
		twin := f.NewValue(v.Op, ir.Ptr(f.Pointers().Space(v)), v.Args...)
		twin.Aux, twin.Pos, twin.Block, twins[v.ID] = v.Aux, v.Pos, v.Block, twin
	}
	for _, v := range pointers {
		twin := twins[v.ID]
		for i, arg := range twin.Args {
			switch {
			case !isGeneric(arg):
			case twins[arg.ID] != nil:
				twin.Args[i] = twins[arg.ID]
			case arg.Op == ir.OpBitcast:
				twin.Args[i] = arg.Args[0]
			case arg.Op == ir.OpUndef:
				twin.Args[i] = f.Undef(twin.Type)
			default: // null, or computed from nothing else
				twin.Args[i] = f.Const(twin.Type, 0)
			}
		}
	}
	for _, b := range f.Blocks {
		placeTwins(b, twins)
	}
	return true
}

// placeTwins keeps the phis first.
func placeTwins(b *ir.Block, twins []*ir.Value) {
	if !slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return twins[v.ID] != nil }) {
		return
	}
	var phis, rest []*ir.Value
	for _, v := range b.Values {
		twin, list := twins[v.ID], pick(v.Op == ir.OpPhi, &phis, &rest)
		if twin == nil {
			*list = append(*list, v)
			continue
		}
		*list = append(*list, twin)
		v.Reset(ir.OpBitcast, twin)
		rest = append(rest, v)
	}
	b.Values = append(phis, rest...)
}

// foldSpaceTest decides an OpInSpace whose pointer is a cast. Constant data may be private or global.
func (s *folder) foldSpaceTest(v *ir.Value) *ir.Value {
	space := uncast(v.Args[0]).Type.Space
	if space == ir.SpaceGeneric || space == ir.SpaceConstant && ir.Space(v.Aux) != ir.SpaceLocal {
		return nil
	}
	return s.truth(ir.Bool, space == ir.Space(v.Aux))
}

// uncastOperands lets a comparison or a conversion to an integer look through casts between spaces.
func (s *folder) uncastOperands(v *ir.Value) {
	first, last := uncast(v.Args[0]), uncast(v.Args[len(v.Args)-1])
	if last.IsConst() {
		last = s.Const(first.Type, last.Aux)
	}
	if first.Type == last.Type {
		v.Args[len(v.Args)-1], v.Args[0] = last, first
	}
}

// maxSpecializations bounds the copies of a function, past which calls share the one with generic parameters.
const maxSpecializations = 4

// specialize makes a call pass pointers in their own spaces, to a copy of the callee that takes them so.
func (p *program) specialize(call *ir.Value) {
	source := call.Callee()
	summary := p.summary(source)
	params := make([]ir.Type, len(call.Args))
	for i, arg := range call.Args {
		params[i] = pick(isGeneric(arg), uncast(arg), arg).Type
	}
	takes := func(f *ir.Func) bool {
		return slices.EqualFunc(f.Params, params, func(param *ir.Value, t ir.Type) bool { return param.Type == t })
	}
	i := slices.IndexFunc(summary.optimized, takes)
	if i < 0 && (len(summary.optimized) >= maxSpecializations || len(source.Blocks) == 0) {
		params = paramTypes(source)
		i = slices.IndexFunc(summary.optimized, takes)
	}
	if i < 0 {
		i, summary.optimized = len(summary.optimized), append(summary.optimized, p.optimize(source, params))
	}
	call.Sym = summary.optimized[i]
	for i, arg := range call.Args {
		if arg.Type != params[i] {
			call.Args[i] = uncast(arg)
		}
	}
}

func paramTypes(f *ir.Func) []ir.Type {
	types := make([]ir.Type, len(f.Params))
	for i, param := range f.Params {
		types[i] = param.Type
	}
	return types
}
