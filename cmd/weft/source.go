package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/runtime/opencl"
)

// sourceFlags say how to build a file, and which of its kernels is meant.
type sourceFlags struct {
	defines, includes, constants []string
	options, kernel              string
	local                        []int
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.defines, "define", "D", nil, "define a macro, as `NAME[=VALUE]`")
	flags.StringArrayVarP(&f.includes, "include", "I", nil, "search `DIR` for headers")
	flags.StringArrayVar(&f.constants, "constant", nil, "set a specialization constant of a .spv file, as `ID=VALUE`")
	flags.StringVar(&f.options, "options", "", "further OpenCL build `OPTIONS`, such as -cl-std=CL3.0")
	flags.StringVarP(&f.kernel, "kernel", "k", "", "the kernel's `NAME`, if the file has several")
	flags.IntSliceVarP(&f.local, "local", "l", nil, "the work-group size, as `X[,Y[,Z]]`")
	completeFlag(cmd, "kernel", f.completeKernel)
}

// build compiles a file and prints its warnings.
func (f *sourceFlags) build(cmd *cobra.Command, path string) (*clc.Program, error) {
	program, err := f.compile(path)
	if err == nil {
		cmd.PrintErr(program.Log())
	}
	return program, err
}

func (f *sourceFlags) compile(path string) (*clc.Program, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if strings.EqualFold(filepath.Ext(path), ".spv") {
		return f.buildSPIRV(source)
	}
	if len(f.constants) > 0 {
		return nil, errors.New("--constant is for a .spv file; -D defines a macro")
	}
	return clc.Build(source, f.options+clc.QuotedOptions("-s", path)+clc.QuotedOptions("-I", filepath.Dir(path))+
		clc.QuotedOptions("-I", f.includes...)+clc.QuotedOptions("-D", f.defines...))
}

// onlyKernel returns the kernel that the flags name, or the only one that there is.
func (f *sourceFlags) onlyKernel(program *clc.Program) (*ir.Func, error) {
	switch kernels, err := f.kernels(program); {
	case err != nil:
		return nil, err
	case len(kernels) == 0:
		return nil, errors.New("the file has no kernel")
	case len(kernels) > 1:
		return nil, fmt.Errorf("choose a kernel with --kernel:%s", signatures(kernels...))
	default:
		return kernels[0], nil
	}
}

// kernels returns the kernel that the flags name, or else all.
func (f *sourceFlags) kernels(program *clc.Program) ([]*ir.Func, error) {
	all := program.Module().Kernels()
	if f.kernel == "" {
		return all, nil
	}
	for _, kernel := range all {
		if kernel.Name == f.kernel {
			return []*ir.Func{kernel}, nil
		}
	}
	return nil, fmt.Errorf("there is no kernel %q; the file has:%s", f.kernel, signatures(all...))
}

// signatures returns the kernels' declarations, each on a new line.
func signatures(kernels ...*ir.Func) string {
	var text strings.Builder
	for _, kernel := range kernels {
		text.WriteString("\n  " + opencl.Signature(kernel.Name, parameters(kernel)))
	}
	return text.String()
}

// checkSizes rejects a flag that is not one to three positive sizes.
func checkSizes(flag string, sizes []int) error {
	for i, size := range sizes {
		if i == 3 || size < 1 {
			return fmt.Errorf("--%s takes one to three sizes of at least 1, not %v", flag, sizes)
		}
	}
	return nil
}
