package checker

import (
	"fmt"
	"math"
	"strings"
	"unsafe"

	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
)

// checkImageCall looks at the coordinates of a read or a write. The built-ins keep every access within
// the image, but the specification defines one outside only for a sampler with an addressing mode.
func (g *group) checkImageCall(callee *ir.Func, items interp.Items) {
	coordinate := 1
	if strings.Contains(callee.Name, ".sampler_t") {
		coordinate++
	}
	for localID := range items.All {
		var sampler uint64
		if coordinate > 1 {
			sampler, _ = g.machine.Param(localID, 1, 0)
		}
		if sampler&^(ir.SamplerNormalized|ir.SamplerFilterNearest|ir.SamplerFilterLinear) != ir.SamplerAddressNone {
			continue
		}
		address, _ := g.machine.Param(localID, 0, 0)
		bytes := g.machine.Peek(localID, address, int64(unsafe.Sizeof(ir.ImageDescriptor{})))
		if bytes == nil {
			continue
		}
		image := (*ir.ImageDescriptor)(unsafe.Pointer(&bytes[0]))
		size, axes := extentOf(callee, image)
		if coordinate == 1 && strings.Contains(callee.Name, "_array_") { // a sampler clamps the layer
			size[axes], axes = int64(image.Layers), axes+1
		}
		var at [3]float64
		inside := true
		for axis := range axes {
			bits, defined := g.machine.Param(localID, coordinate, axis)
			at[axis] = float64(int32(bits))
			if callee.Params[coordinate].Type.IsFloat() {
				at[axis] = float64(math.Float32frombits(uint32(bits)))
			}
			limit := float64(size[axis])
			if sampler&ir.SamplerNormalized != 0 {
				limit = 1
			}
			inside = inside && (!defined || at[axis] >= 0 && at[axis] < limit)
		}
		if !inside {
			g.reportTexel(localID, callee, image, at, size[:axes])
		}
	}
}

// extentOf returns the size of one layer of the image that a built-in takes.
func extentOf(callee *ir.Func, image *ir.ImageDescriptor) (size [3]int64, axes int) {
	size = [3]int64{int64(image.Width), int64(image.Height), int64(image.Depth)}
	switch {
	case strings.Contains(callee.Name, "image3d"):
		return size, 3
	case strings.Contains(callee.Name, "image2d"):
		return size, 2
	}
	return size, 1
}

func (g *group) reportTexel(localID int, callee *ir.Func, image *ir.ImageDescriptor, at [3]float64, size []int64) {
	id, _ := g.machine.Resolve(image.Data)
	r := g.report(cause{kind: inspect.OutOfBounds, site: g.siteOf(localID).id, object: id}, localID)
	if r == nil {
		return
	}
	o, sizes := g.object(id), strings.ReplaceAll(strings.Trim(fmt.Sprint(size), "[]"), " ", " by ")
	r.Message = fmt.Sprintf("%s at %s is out of bounds: %s has %s texels", sourceName(callee), inspect.Tuple(at[:len(size)]), o.name(), sizes)
	r.Object = o.describe(0)
	if roleOf(callee) == readsImage {
		r.Hint = "only a sampler with an addressing mode, such as CLK_ADDRESS_CLAMP_TO_EDGE, defines a read outside"
	}
}

// texel names the one at an offset. The built-ins read and write whole texels.
func (o *object) texel(offset, size int64) string {
	inSlice := offset % max(o.Image.SlicePitch, 1)
	at := []uint64{uint64(inSlice % max(o.Image.RowPitch, 1) / size)}
	if o.Image.Height > 1 {
		at = append(at, uint64(inSlice/o.Image.RowPitch))
	}
	if o.Image.Depth*o.Image.Layers > 1 {
		at = append(at, uint64(offset/o.Image.SlicePitch))
	}
	return fmt.Sprintf("texel %s of %s", inspect.Tuple(at), o.name())
}
