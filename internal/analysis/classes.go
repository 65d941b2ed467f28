package analysis

import "github.com/weftcl/weft/internal/ir"

// Pointers across calls. Two pointers are of one class if they share a root, meet in a phi or a select, are compared,
// or if one is passed for the other (Steensgaard 1996, without following pointers through memory). So pointers that
// may lead into the same object are of one class, unless that is Open.

// Classes divides the pointers of a kernel, and of all that it calls, into classes.
type Classes struct {
	classes map[*ir.Value]*Class
	globals map[*ir.Global]*Class
}

// Class is a set of pointers, and of the objects into which they may lead.
type Class struct {
	// Objects are its allocas, parameters of the kernel, and an address of each of its globals.
	Objects []*ir.Value
	// Foreign is set if a pointer comes from memory, an integer, a constant or a call, and so may lead anywhere.
	Foreign bool
	// Escapes is set if a pointer is used for more than to derive, compare or pass it, or for an access of ir.ClassAccess.
	Escapes bool

	parent *Class
}

// Open reports whether pointers of other classes may lead into the same objects.
func (c *Class) Open() bool { return c.Foreign || c.Escapes }

// PointerClasses analyses the call tree of f as it is now.
func (f *Func) PointerClasses() *Classes {
	classes := &Classes{classes: map[*ir.Value]*Class{}, globals: map[*ir.Global]*Class{}}
	for _, param := range f.Params {
		if param.Type.IsPtr() {
			classes.classes[param] = &Class{Objects: []*ir.Value{param}}
		}
	}
	for _, callee := range f.CallTree() {
		for v := range callee.Values {
			for i, arg := range v.Args {
				if arg.Type.IsPtr() {
					classes.noteUse(v, i)
				}
			}
		}
	}
	return classes
}

// Of returns the class of a pointer. One that is newer than the analysis may be derived by arithmetic or a cast.
func (cs *Classes) Of(pointer *ir.Value) *Class {
	c := cs.classes[pointer]
	if c == nil {
		c = cs.newClass(pointer)
		cs.classes[pointer] = c
	}
	return c.representative()
}

func (cs *Classes) newClass(pointer *ir.Value) *Class {
	switch op := pointer.Op; {
	case pointer.Op.IsPointerStep():
		return cs.Of(pointer.Args[0])
	case op == ir.OpAlloca:
		return &Class{Objects: []*ir.Value{pointer}}
	case op == ir.OpGlobal:
		if cs.globals[pointer.Global()] == nil {
			cs.globals[pointer.Global()] = &Class{Objects: []*ir.Value{pointer}}
		}
		return cs.globals[pointer.Global()]
	}
	return &Class{Foreign: !IsDerived(pointer) && pointer.Op != ir.OpParam && pointer.Op != ir.OpUndef}
}

func (cs *Classes) noteUse(v *ir.Value, i int) {
	switch arg := v.Args[i]; {
	case arg.Op == ir.OpUndef:
	case IsDerived(v):
		cs.Of(v).unite(cs.Of(arg))
	case v.Op == ir.OpCall:
		cs.Of(v.Callee().Params[i]).unite(cs.Of(arg))
	case v.Op.IsCompare():
		cs.Of(v.Args[0]).unite(cs.Of(arg))
	case !isAccessThrough(v, i):
		cs.Of(arg).Escapes = true
	}
}

func (c *Class) representative() *Class {
	for c.parent != nil {
		if c.parent.parent != nil {
			c.parent = c.parent.parent
		}
		c = c.parent
	}
	return c
}

func (c *Class) unite(other *Class) {
	if c == other {
		return
	}
	if len(c.Objects) < len(other.Objects) {
		c, other = other, c
	}
	c.Objects = append(c.Objects, other.Objects...)
	c.Foreign, c.Escapes = c.Foreign || other.Foreign, c.Escapes || other.Escapes
	other.parent = c
}
