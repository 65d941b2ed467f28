package main

import (
	"strings"

	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
)

// This file reads from a kernel's code what its parameters do not say.

// dimensions returns how many dimensions of its range a kernel tells work-items apart by. The built-ins ask for
// all three until they are optimized.
func dimensions(kernel *ir.Func) int {
	dims := 1
	for v := range opt.Kernel(kernel, opt.Launch{}, nil).Values {
		if v.Op == ir.OpGlobalID || v.Op == ir.OpGroupID {
			dims = max(dims, int(v.Aux)+1)
		}
	}
	return dims
}

// pixelScalar returns the type in which a function reads or writes the pixels of an image parameter: "float",
// "int" or "uint", or "" if it does neither. The code is the front end's, where a parameter is stored in a
// variable and loaded for each use.
func pixelScalar(f *ir.Func, param int) string {
	isImage := map[*ir.Value]bool{f.Params[param]: true}
	for v := range f.Values {
		for i, arg := range v.Args {
			switch {
			case !isImage[arg]:
			case v.Op == ir.OpStore:
				isImage[v.Args[0]] = true
			case v.Op == ir.OpLoad:
				isImage[v] = true
			case v.Op == ir.OpCall:
				if scalar := pixelScalarOfCall(v.Callee(), i); scalar != "" {
					return scalar
				}
			}
		}
	}
	return ""
}

func pixelScalarOfCall(callee *ir.Func, param int) string {
	switch name, _, _ := strings.Cut(callee.Name, "."); name { // the types that follow tell overloads apart
	case "read_imagef", "write_imagef", "read_imageh", "write_imageh":
		return "float"
	case "read_imagei", "write_imagei":
		return "int"
	case "read_imageui", "write_imageui":
		return "uint"
	}
	return pixelScalar(callee, param)
}
