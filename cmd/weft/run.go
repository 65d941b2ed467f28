package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/runtime/cl"
)

type runFlags struct {
	sourceFlags
	global []int
}

func runCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run FILE.cl [PARAMETER=VALUE]...",
		Short: "Build a kernel, launch it and print the buffers that it may write",
		Long: `Build a kernel, launch it and print the buffers that it may write.

Give each parameter by name:
  a=2.5  v=1,2,3,4   a scalar; the lanes of a vector or the fields of a struct
  x=1,2,3            a buffer of these numbers
  x=zeros:100        a buffer of 100 elements, all zero
  x=iota:100         a buffer of 100 elements, whose numbers count from 0
  tile=64            64 elements of local memory`,
		Example: "  weft run examples/saxpy.cl a=2 x=1,2,3,4 y=iota:4",
		Args:    cobra.MinimumNArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0], args[1:]) },
	}
	flags.register(cmd)
	cmd.Flags().IntSliceVarP(&flags.global, "global", "g", nil, "the number of work-items, as `X[,Y[,Z]]` (default: the longest buffer's length)")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, path string, assignments []string) error {
	if err := errors.Join(checkSizes("global", f.global), checkSizes("local", f.local)); err != nil {
		return err
	}
	program, err := f.build(cmd, path)
	if err != nil {
		return err
	}
	kernels, err := f.kernels(program)
	switch {
	case err != nil:
		return err
	case len(kernels) == 0:
		return fmt.Errorf("%s has no kernel", path)
	case len(kernels) > 1:
		return fmt.Errorf("choose a kernel with --kernel:%s", signatures(kernels...))
	}
	arguments, err := parseArguments(kernels[0].Kernel.Args, assignments)
	if err != nil {
		return fmt.Errorf("%w%s", err, signatures(kernels[0]))
	}
	if err := f.launch(cmd, program, kernels[0].Name, arguments); err != nil {
		return err
	}
	var results strings.Builder
	for _, a := range arguments {
		if a.isOutput() {
			results.WriteString(a.Name + " =" + a.format() + "\n")
		}
	}
	return report(cmd, results.String())
}

// launch runs the kernel and reads its output back into the arguments. The process ends soon after,
// so only the device, which has workers, is closed.
func (f *runFlags) launch(cmd *cobra.Command, program *clc.Program, name string, arguments []*argument) (err error) {
	device, err := cl.Open(&cl.DeviceOptions{Output: cmd.OutOrStdout()})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, device.Close()) }()
	context, err := cl.NewContext(device)
	if err != nil {
		return err
	}
	loaded, err := context.Load(program.Binary())
	if err != nil {
		return err
	}
	kernel, err := loaded.Kernel(name)
	if err != nil {
		return err
	}
	queue, err := context.NewQueue(nil)
	if err != nil {
		return err
	}
	values, reads, err := passArguments(context, arguments)
	if err != nil {
		return err
	}
	return queue.Run(cmd.Context(), append([]cl.Command{cl.Launch(kernel, f.launchRange(arguments), values...)}, reads...)...)
}

// passArguments returns the values for a launch, and the commands that fetch its output.
func passArguments(context *cl.Context, arguments []*argument) (values []any, reads []cl.Command, err error) {
	for _, a := range arguments {
		switch a.Kind {
		case ir.ArgBuffer:
			buffer, err := cl.BufferOf(context, a.bytes)
			if err != nil {
				return nil, nil, err
			}
			values = append(values, buffer)
			if a.isOutput() {
				reads = append(reads, cl.Read(a.bytes, buffer, 0))
			}
		case ir.ArgLocal:
			values = append(values, cl.Local[byte](a.length*a.element.size))
		default:
			values = append(values, a.bytes)
		}
	}
	return values, reads, nil
}

func (f *runFlags) launchRange(arguments []*argument) cl.Range {
	global := f.global
	if len(global) == 0 {
		global = []int{1}
		for _, a := range arguments {
			if a.Kind == ir.ArgBuffer {
				global[0] = max(global[0], a.length)
			}
		}
	}
	if len(f.local) == 0 {
		return cl.Global(global...)
	}
	return cl.Global(global...).Local(f.local...)
}
