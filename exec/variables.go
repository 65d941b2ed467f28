package exec

import (
	"slices"
	"sync"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/codegen"
	"github.com/weftcl/weft/exec/internal/heap"
	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/ir"
)

// variables is the home of a program's variables in global memory, for as long as any of its kernels has
// a variant. Pointers to them outlive a launch, so both engines use their real addresses. They may hold
// pointers to constant data, which therefore moves in with them. So it does if a block may capture its address.
// Large constants always live here, so that all kernels and variants share one copy.
type variables struct {
	globals []*ir.Global // nil if nothing lives here

	mu        sync.Mutex
	users     int
	block     heap.Block
	addresses map[*ir.Global]uint64
	objects   []interp.Object
}

func newVariables(module *ir.Module) *variables {
	if !slices.ContainsFunc(module.Globals, (*ir.Global).IsProgramVariable) && module.Children == nil {
		return &variables{globals: largeConstants(module)}
	}
	return &variables{globals: slices.DeleteFunc(slices.Clone(module.Globals), func(g *ir.Global) bool { return g.Space == ir.SpaceLocal })}
}

// maxEmbedded is the size of the largest constant of which each variant has a copy. That is write-protected,
// and the interpreter finds it faster.
const maxEmbedded = 4 << 10

// largeConstants also returns whatever might point to one or be pointed to, since an object has only one address.
func largeConstants(module *ir.Module) []*ir.Global {
	isLarge := func(g *ir.Global) bool { return g.Space != ir.SpaceLocal && g.Size > maxEmbedded }
	if !slices.ContainsFunc(module.Globals, isLarge) {
		return nil
	}
	linked := map[*ir.Global]bool{}
	for _, g := range module.Globals {
		for _, r := range g.Relocs {
			linked[g], linked[r.Target] = true, true
		}
	}
	return slices.DeleteFunc(slices.Clone(module.Globals), func(g *ir.Global) bool { return !isLarge(g) && !linked[g] })
}

func (vs *variables) retain() error {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if vs.users == 0 && vs.globals != nil {
		if err := vs.create(); err != nil {
			return err
		}
	}
	vs.users++
	return nil
}

func (vs *variables) release() {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	vs.users--
	if vs.users == 0 {
		vs.block.Free()
	}
}

// link returns an object's code with the addresses of the variables that it imports.
func (vs *variables) link(object *codegen.Object) []byte {
	if len(object.Imports) == 0 {
		return object.Code
	}
	code := slices.Clone(object.Code) // the cache may yet store it
	for _, imported := range object.Imports {
		abi.Encode(code[imported.Offset:], 8, vs.addresses[vs.globals[imported.Global]])
	}
	return code
}

func (vs *variables) create() (err error) {
	const gap = abi.Align // lets the interpreter tell an overrun from an access to a neighbour
	size := int64(0)
	for _, g := range vs.globals {
		size += g.Align + g.Size + gap
	}
	if vs.block, err = heap.Allocate(size); err != nil {
		return err
	}
	vs.addresses, vs.objects = make(map[*ir.Global]uint64, len(vs.globals)), nil
	free := vs.block.Bytes
	for _, g := range vs.globals {
		free = free[-abi.Address(free)&uint64(max(g.Align, 1)-1):]
		copy(free, g.Data)
		vs.addresses[g] = abi.Address(free)
		vs.objects = append(vs.objects, interp.Object{Variable: g.Variable, Space: g.Space, Bytes: free[:g.Size], Pinned: true})
		free = free[g.Size+gap:]
	}
	for i, g := range vs.globals {
		for _, r := range g.Relocs {
			abi.Encode(vs.objects[i].Bytes[r.Offset:], 8, vs.addresses[r.Target]+uint64(r.Addend))
		}
	}
	return nil
}
