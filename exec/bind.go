package exec

import (
	"cmp"
	"unsafe"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/ir"
)

const (
	descriptorSize = int64(unsafe.Sizeof(ir.ImageDescriptor{}))
	blockName      = "the kernel's arguments"
)

// bind writes the launch block: the header, the arguments, and then the descriptors of images.
// Both engines read it, but the interpreter has addresses of its own.
func (r *run) bind(l *Launch) error {
	k, s, v, args := r.kernel, r.kernel.survey(), r.variant, l.Args
	nextImage := ir.AlignUp(s.argsEnd, 8)
	block, err := r.block.Reserve(nextImage + descriptorSize*int64(len(args)))
	if err != nil {
		return err
	}
	if v.program != nil {
		r.pinObjects(l, block)
	}
	r.blockAddress = r.place(blockName, ir.SpaceConstant, block)
	localBytes, localArgsEnd := s.localBytes, int64(0)
	for i := range args {
		arg, param, at := &args[i], &k.source.Kernel.Args[i], block[s.argOffsets[i]:]
		switch arg.kind {
		case ir.ArgValue:
			copy(at, arg.bytes)
		case ir.ArgSampler:
			abi.Encode(at, 8, uint64(arg.number))
		case ir.ArgBuffer:
			abi.Encode(at, 8, cmp.Or(uint64(uintptr(arg.pointer)), r.place(param.Name, ir.SpaceGlobal, arg.bytes)))
		case ir.ArgImage:
			*(*ir.ImageDescriptor)(unsafe.Pointer(&block[nextImage])) = r.describeImage(param.Name, arg.image)
			abi.Encode(at, 8, r.blockAddress+uint64(nextImage))
			nextImage += descriptorSize
		case ir.ArgLocal:
			size := min(arg.number, feature.LocalMemorySize+1)
			offset := ir.AlignUp(localArgsEnd, abi.Align)
			localBytes, localArgsEnd = localBytes+size, offset+size
			if v.runsGroups() {
				abi.Encode(at, 8, uint64(offset))
			} else {
				abi.Encode(at, 8, r.placeLocal(param.Name, size))
			}
		}
	}
	if localBytes > feature.LocalMemorySize {
		return k.errorf(ErrResources, "a work-group needs more than %d bytes of local memory", feature.LocalMemorySize)
	}
	r.header.LocalArgBytes = uint64(ir.AlignUp(localArgsEnd+1, abi.Align)) // a pointer just past local memory is still local
	if err := r.bindArena(); err != nil {
		return err
	}
	if s.enqueues {
		if err := r.bindLog(l); err != nil {
			return err
		}
	}
	r.header.CacheRoom = r.cacheRoom(args)
	*(*abi.Header)(unsafe.Pointer(&block[0])) = r.header
	if !v.runsGroups() {
		r.loadParams(block)
	}
	return nil
}

// maxPrivateBytes bounds both a worker's stack and the state that a work-group keeps across barriers.
const maxPrivateBytes = 1 << 30

func (r *run) bindArena() error {
	v := r.variant
	if !v.runsGroups() {
		return nil
	}
	private := v.arena.PrivateBytes(toInts(r.header.LocalSize))
	if needed := max(private, v.stackSize); needed > maxPrivateBytes {
		return r.kernel.errorf(ErrResources, "a work-group needs %d bytes of private memory, and the limit is %d", needed, maxPrivateBytes)
	}
	if v.program != nil {
		r.params = append(r.params, r.blockAddress, r.placeLocal("the arena", v.arena.Size(&r.header)))
	}
	return nil
}

func toInts(size [3]uint64) [3]int { return [3]int{int(size[0]), int(size[1]), int(size[2])} }

func (r *run) describeImage(name string, image *Image) ir.ImageDescriptor {
	descriptor := image.descriptor()
	descriptor.Data = r.place(name, ir.SpaceGlobal, image.Memory.Bytes())
	return descriptor
}

// descriptor leaves out the address of the texels, which depends on the engine.
func (image *Image) descriptor() ir.ImageDescriptor {
	return ir.ImageDescriptor{
		Format: image.Format,
		Width:  int32(image.Width), Height: int32(image.Height), Depth: int32(image.Depth), Layers: int32(image.Layers),
		RowPitch: image.RowPitch, SlicePitch: image.SlicePitch,
	}
}

// place returns the address at which the engine sees bytes.
func (r *run) place(name string, space ir.Space, bytes []byte) uint64 {
	program := r.variant.program
	if program == nil || bytes == nil || isPinned(r.objects, bytes) {
		return abi.Address(bytes)
	}
	for i := range r.objects { // one buffer has one address, however often it is passed
		if known := r.objects[i].Bytes; abi.Address(known) == abi.Address(bytes) && len(known) == len(bytes) {
			return program.Address(i)
		}
	}
	r.objects = append(r.objects, interp.Object{Variable: ir.Variable{Name: name}, Space: space, Bytes: bytes})
	return program.Address(len(r.objects) - 1)
}

// placeLocal returns the address of local memory that each worker's interpreter provides.
func (r *run) placeLocal(name string, size int64) uint64 {
	r.objects = append(r.objects, interp.Object{Variable: ir.Variable{Name: name, Size: size}, Space: ir.SpaceLocal})
	return r.variant.program.Address(len(r.objects) - 1)
}

// loadParams does for the interpreter what a group function does first.
func (r *run) loadParams(block []byte) {
	f := r.kernel.source
	for i, offset := range r.kernel.survey().argOffsets {
		if f.Kernel.Args[i].Kind == ir.ArgAggregate {
			r.params = append(r.params, r.blockAddress+uint64(offset))
			continue
		}
		t := f.Params[i].Type
		for lane := range t.Len() {
			r.params = append(r.params, abi.Decode(block[int(offset)+lane*t.ElemSize():], t.ElemSize()))
		}
	}
}
