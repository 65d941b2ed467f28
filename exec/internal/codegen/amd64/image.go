package amd64

import (
	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
)

// Image is a backend.Image with its instructions. The label of a function is its index.
type Image struct {
	*backend.Image
	level Level
	asm   x86.Assembler
}

// NewImage returns an image for funcs, which must be selected, and later emitted, in that order.
func NewImage(funcs []*ir.Func, t *target.Target) *Image {
	im := &Image{Image: backend.NewImage(tables(t), funcs), level: levelOf(t)}
	im.asm.NewLabels(len(funcs))
	return im
}

// Finish lays out and encodes the image.
func (im *Image) Finish() *backend.Code {
	return im.Assemble(&im.asm, func(index int) int { return im.asm.Offset(x86.Label(index)) })
}
