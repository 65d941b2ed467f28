package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/ir"
)

// stages picks each form of a kernel that --emit can print, other than the front end's.
var stages = map[string]func(*exec.Listing) string{
	"opt":    func(l *exec.Listing) string { return l.Optimized },
	"plan":   func(l *exec.Listing) string { return l.Plan },
	"vector": func(l *exec.Listing) string { return l.Vector },
	"asm":    func(l *exec.Listing) string { return l.Assembly },
}

type buildFlags struct {
	sourceFlags
	global  []int
	emit    string
	remarks bool
}

func buildCommand() *cobra.Command {
	var flags buildFlags
	cmd := &cobra.Command{
		Use:               "build FILE",
		Short:             "Compile a file and show its diagnostics, IR or assembly",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSource,
		RunE:              func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) },
	}
	flags.register(cmd)
	cmd.Flags().IntSliceVarP(&flags.global, "global", "g", nil, "the number of work-items, as `X[,Y[,Z]]` (default: many whole work-groups)")
	cmd.Flags().StringVar(&flags.emit, "emit", "", "print a `STAGE`: ir (from the front end), opt, plan, vector or asm")
	cmd.Flags().BoolVar(&flags.remarks, "remarks", false, "say by source line how each kernel was vectorized")
	completeFlag(cmd, "emit", cobra.FixedCompletions([]string{"ir", "opt", "plan", "vector", "asm"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (f *buildFlags) run(cmd *cobra.Command, path string) error {
	if f.emit != "" && f.emit != "ir" && stages[f.emit] == nil {
		return fmt.Errorf("--emit takes ir, opt, plan, vector or asm, not %q", f.emit)
	}
	if err := errors.Join(checkSizes("global", f.global), checkSizes("local", f.local)); err != nil {
		return err
	}
	program, err := f.build(cmd, path)
	if err != nil {
		return err
	}
	kernels, err := f.kernels(program)
	if err != nil {
		return err
	}
	if f.emit == "ir" {
		if err := report(cmd, program.Module().String()); err != nil {
			return err
		}
	}
	config, err := exec.ConfigFromEnv()
	if err != nil {
		return err
	}
	if stages[f.emit] == nil && !f.remarks && config.Instruments == nil {
		return nil
	}
	return f.list(cmd, config, program.Module(), kernels)
}

func (f *buildFlags) list(cmd *cobra.Command, config exec.Config, module *ir.Module, kernels []*ir.Func) error {
	executor := exec.New(config)
	defer executor.Close()
	if executor.Engine() == exec.Interpreter {
		cmd.PrintErrf("weft: this is the JIT's code, but launches here use the interpreter (%s)\n", executor.EngineReason())
	}
	loaded := executor.Load(module)
	defer loaded.Close()
	var text strings.Builder
	for _, kernel := range kernels {
		launch, err := sampleLaunch(kernel, f.global, f.local)
		if err != nil {
			return err
		}
		listing, err := loaded.Kernel(kernel.Name).Listing(launch)
		if err != nil {
			return err
		}
		if f.emit == "plan" { // the other stages name their kernel themselves
			text.WriteString("// " + kernel.Name + "\n")
		}
		if stage := stages[f.emit]; stage != nil {
			text.WriteString(stage(listing))
		}
		if f.remarks {
			for _, remark := range listing.Remarks {
				text.WriteString(remark + "\n")
			}
		}
	}
	return report(cmd, text.String())
}
