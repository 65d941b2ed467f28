package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/internal/ir"
)

// sourceFlags say how to build a file, and which of its kernels is meant.
type sourceFlags struct {
	defines, includes []string
	options, kernel   string
	local             []int
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.defines, "define", "D", nil, "define a macro, as `NAME[=VALUE]`")
	flags.StringArrayVarP(&f.includes, "include", "I", nil, "search `DIR` for headers")
	flags.StringVar(&f.options, "options", "", "further OpenCL build `OPTIONS`, such as -cl-std=CL3.0")
	flags.StringVarP(&f.kernel, "kernel", "k", "", "the kernel's `NAME`, if the file has several")
	flags.IntSliceVarP(&f.local, "local", "l", nil, "the work-group size, as `X[,Y[,Z]]`")
}

// quoteOption makes text one word of the build options. There a backslash escapes only a quote or a
// space, so final ones stay outside the quotes, and a tab ends the word.
func quoteOption(text string) string {
	body := strings.TrimRight(text, `\`)
	return `"` + strings.NewReplacer(`"`, `\"`, " ", `\ `).Replace(body) + `"` + text[len(body):] + "\t"
}

// build compiles a file and prints its warnings.
func (f *sourceFlags) build(cmd *cobra.Command, path string) (*clc.Program, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	options := f.options
	add := func(flag string, values ...string) {
		for _, value := range values {
			options += "\t" + flag + " " + quoteOption(value)
		}
	}
	add("-s", path)
	add("-I", filepath.Dir(path))
	add("-I", f.includes...)
	add("-D", f.defines...)
	program, err := clc.Build(source, options)
	if err != nil {
		return nil, err
	}
	cmd.PrintErr(program.Log())
	return program, nil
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
		var params []string
		for _, arg := range kernel.Kernel.Args {
			param := arg.TypeName + " " + arg.Name
			if arg.Kind == ir.ArgBuffer || arg.Kind == ir.ArgLocal {
				if arg.Const && arg.Space != ir.SpaceConstant {
					param = "const " + param
				}
				param = arg.Space.String() + " " + param
			}
			params = append(params, param)
		}
		fmt.Fprintf(&text, "\n  %s(%s)", kernel.Name, strings.Join(params, ", "))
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
