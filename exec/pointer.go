package exec

import (
	"slices"
	"unsafe"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/ir"
)

// Generated code uses the addresses of the process, but the interpreter's name an object of one launch.
// A pointer that the host or another launch may see must be real on both engines, so its object is pinned.

// PointerArg is a global or constant pointer that means the same to the kernel as to the host. It points
// into or just past the allocation or, if that is nil, to any memory of the process.
func PointerArg(pointer unsafe.Pointer, allocation *Memory) Arg {
	arg := BufferArg(allocation)
	arg.pointer = pointer
	return arg
}

// isUnbounded reports whether a points to memory of which nothing is known.
func (a Arg) isUnbounded() bool { return a.pointer != nil && a.bytes == nil }

func isSmall(memory []byte) bool { return len(memory) <= ir.MaxSmallObject }

// findsPointers reports whether f makes a pointer from an integer, or loads one from more than a plain pointer
// variable. A kernel that does neither cannot reach the host's memory, so an address there is a stray one.
func findsPointers(f *ir.Func) bool {
	punned := map[*ir.Value]bool{}
	for v := range f.Values {
		for i, arg := range v.Args {
			movesPointer := i == 0 && (v.Op == ir.OpLoad && v.Type.IsPtr() || v.Op == ir.OpStore && v.Args[1].Type.IsPtr())
			if arg.Op == ir.OpAlloca && !movesPointer {
				punned[arg] = true
			}
		}
	}
	for v := range f.Values {
		loadsUnknown := v.Op == ir.OpLoad && v.Type.IsPtr() && (v.Args[0].Op != ir.OpAlloca || punned[v.Args[0]])
		if loadsUnknown || v.Op == ir.OpIntToPtr || slices.ContainsFunc(v.Args, isFixedAddress) {
			return true
		}
	}
	return false
}

// isFixedAddress reports whether v is an address that was compiled into the program, or a null to add one to.
func isFixedAddress(v *ir.Value) bool { return v.IsConst() && v.Type.IsPtr() }

// pinObjects gives the interpreter the memory that has to keep its real address. That of a kernel that
// enqueues others, or whose results are compared with the JIT's, is all of it.
func (r *run) pinObjects(l *Launch, block []byte) {
	if l.inherited != nil {
		r.objects = append(r.objects, l.inherited.objects...)
		return
	}
	r.objects = append(r.objects, r.kernel.variables.objects...)
	first, enqueues := len(r.objects), r.kernel.survey().enqueues
	testsOverlap := r.variant.runsGroups() && !r.variant.key.Disjoint // by comparing addresses
	for i := range l.Args {
		arg := &l.Args[i]
		if needed := enqueues || testsOverlap || arg.pointer != nil || l.isolation != nil; needed && arg.memory() != nil && !isPinned(r.objects[first:], arg.memory()) {
			r.pin(r.kernel.source.Kernel.Args[i].Name, ir.SpaceGlobal, enclose(arg.memory(), l.Args))
		}
	}
	arguments := r.objects[first:]
	for _, m := range l.Shared {
		if !isPinned(arguments, m.Bytes()) {
			r.pin("shared memory", ir.SpaceGlobal, m.Bytes())
		}
	}
	if enqueues {
		r.pin(blockName, ir.SpaceConstant, block).Internal = true // it describes the images
	}
}

func (r *run) pin(name string, space ir.Space, bytes []byte) *interp.Object {
	r.objects = append(r.objects, interp.Object{Variable: ir.Variable{Name: name}, Space: space, Bytes: bytes, Pinned: true})
	return &r.objects[len(r.objects)-1]
}

func isPinned(objects []interp.Object, bytes []byte) bool {
	return slices.ContainsFunc(objects, func(o interp.Object) bool { return o.Pinned && overlap(o.Bytes, bytes) })
}

// enclose widens memory over the arguments that overlap it, since an address can name only one object.
func enclose(memory []byte, args []Arg) []byte {
	for size := 0; size != len(memory); {
		size = len(memory)
		for i := range args {
			low, high := memory, args[i].memory()
			if abi.Address(high) < abi.Address(low) {
				low, high = high, low
			}
			if overlap(low, high) {
				memory = unsafe.Slice(unsafe.SliceData(low), max(len(low), int(abi.Address(high)-abi.Address(low))+len(high)))
			}
		}
	}
	return memory
}
