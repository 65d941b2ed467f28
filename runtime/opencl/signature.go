package opencl

import (
	"strings"

	"github.com/weftcl/weft/internal/ir"
)

// Signature spells a kernel's declaration for messages: "saxpy(float a, global const float* x, global float* y)".
func Signature(name string, params []ir.Arg) string {
	declarations := make([]string, len(params))
	for i, p := range params {
		declarations[i] = strings.TrimSpace(spellQualifiers(&p) + p.TypeName + " " + p.Name)
	}
	return name + "(" + strings.Join(declarations, ", ") + ")"
}

func spellQualifiers(p *ir.Arg) string {
	switch {
	case p.Pipe && p.Access == ir.AccessWriteOnly:
		return "write_only pipe "
	case p.Pipe:
		return "read_only pipe "
	case p.Access == ir.AccessReadOnly:
		return "read_only "
	case p.Access == ir.AccessWriteOnly:
		return "write_only "
	case p.Access == ir.AccessReadWrite:
		return "read_write "
	case p.Kind != ir.ArgBuffer && p.Kind != ir.ArgLocal:
		return ""
	case p.Const && p.Space != ir.SpaceConstant:
		return p.Space.String() + " const "
	}
	return p.Space.String() + " "
}
