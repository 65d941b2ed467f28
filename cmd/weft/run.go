package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/weftcl/weft/cmd/weft/internal/array"
)

type runFlags struct {
	sourceFlags
	global      []int
	outputs     []string
	seed        uint64
	repeat      int
	check, time bool
	remarks     bool
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run FILE [PARAMETER=VALUE]...",
		Short: "Build a kernel, launch it, and print or save what it writes",
		Long: `Build a kernel, launch it, and print or save what it writes.

Give each parameter by name:
  a=2.5  v=1,2,3,4      a scalar; the lanes of a vector or the fields of a struct
  n=len:x               the length of x; also width:x and height:x
  x=1,2,3               a buffer of these numbers
  x=data.npy            a buffer or an image from a .npy, .png or .bin file
  x=zeros:100           100 elements; also ones, iota and random
  x=zeros:640x480       480 rows of 640 elements
  y=zeros:x             as many as x has
  tile=64               64 elements of local memory
  s=linear,clamp        a sampler`,
		Example: `  weft run examples/saxpy.cl a=2 x=1,2,3,4 y=iota:4
  weft run examples/mandelbrot.cl picture=zeros:1200x800 -o mandelbrot.png`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: f.completeArgument,
		RunE:              func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0], args[1:]) },
	}
	f.register(cmd)
	flags := cmd.Flags()
	flags.IntSliceVarP(&f.global, "global", "g", nil, "the number of work-items, as `X[,Y[,Z]]` (default: from the arguments)")
	flags.StringArrayVarP(&f.outputs, "output", "o", nil, "save a result, as `[PARAMETER=]FILE` ending in .npy, .png, .txt or .bin; - prints it")
	flags.BoolVar(&f.check, "check", os.Getenv("WEFT_CHECK") == "1", "look for bugs, such as races and accesses out of bounds, and fail if there are any")
	flags.BoolVar(&f.time, "time", false, "say on standard error how long the build and the launch took")
	flags.BoolVar(&f.remarks, "remarks", false, remarksUsage)
	flags.IntVar(&f.repeat, "repeat", 1, "launch `N` times, each from the same arguments, and time them")
	flags.Uint64Var(&f.seed, "seed", 0, "the `NUMBER` from which random arguments are made")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, path string, assignments []string) error {
	if err := errors.Join(checkSizes("global", f.global), checkSizes("local", f.local), setRemarks(f.remarks)); err != nil {
		return err
	}
	if f.repeat < 1 {
		return fmt.Errorf("--repeat takes a number of at least 1, not %d", f.repeat)
	}
	start := time.Now()
	program, err := f.build(cmd, path)
	if err != nil {
		return err
	}
	built := time.Since(start)
	kernel, err := f.onlyKernel(program)
	if err != nil {
		return err
	}
	c, err := newCall(kernel, assignments, f.seed)
	if err == nil && len(f.global) == 0 {
		f.global, err = c.defaultRange()
	}
	var outputs []output
	if err == nil {
		outputs, err = c.planOutputs(f.outputs, f.global)
	}
	if err != nil {
		return fmt.Errorf("%w%s", err, signatures(kernel))
	}
	times, err := f.launch(cmd, program, c)
	if err != nil {
		return err
	}
	if f.time || f.repeat > 1 {
		cmd.PrintErr(timing(built, array.Shape(f.global), times))
	}
	return writeOutputs(cmd, outputs)
}

// timing sets the first launch apart, since it includes making the machine code.
func timing(build time.Duration, global array.Shape, launches []time.Duration) string {
	ms := func(d time.Duration) string { return fmt.Sprintf("%.3f ms", d.Seconds()*1000) }
	text := fmt.Sprintf("build         %s\nfirst launch  %s for %v work-items, with code generation\n", ms(build), ms(launches[0]), global)
	if later := slices.Sorted(slices.Values(launches[1:])); len(later) > 0 {
		text += fmt.Sprintf("later ones    %s at the median, from %s to %s\n", ms(later[len(later)/2]), ms(later[0]), ms(later[len(later)-1]))
	}
	return text
}
