package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/ir"
)

// stages picks each form of a kernel that --emit can print, other than the front end's.
var stages = map[string]func(*exec.Listing) string{
	"opt":    func(l *exec.Listing) string { return l.Optimized },
	"vector": func(l *exec.Listing) string { return l.Vector },
	"asm":    func(l *exec.Listing) string { return l.Assembly },
}

type buildFlags struct {
	sourceFlags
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
	cmd.Flags().StringVar(&flags.emit, "emit", "", "print a `STAGE`: ir (from the front end), opt, vector or asm")
	cmd.Flags().BoolVar(&flags.remarks, "remarks", false, "say by source line how each kernel was vectorized")
	completeFlag(cmd, "emit", cobra.FixedCompletions([]string{"ir", "opt", "vector", "asm"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (f *buildFlags) run(cmd *cobra.Command, path string) error {
	if f.emit != "" && f.emit != "ir" && stages[f.emit] == nil {
		return fmt.Errorf("--emit takes ir, opt, vector or asm, not %q", f.emit)
	}
	if err := checkSizes("local", f.local); err != nil {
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
	if stages[f.emit] == nil && !f.remarks {
		return nil
	}
	return f.list(cmd, program.Module(), kernels)
}

func (f *buildFlags) list(cmd *cobra.Command, module *ir.Module, kernels []*ir.Func) error {
	var local [3]int
	if len(f.local) > 0 {
		local = [3]int{1, 1, 1}
		copy(local[:], f.local)
	}
	executor := exec.New(exec.Config{})
	defer executor.Close()
	loaded := executor.Load(module)
	defer loaded.Close()
	var text strings.Builder
	for _, kernel := range kernels {
		listing, err := loaded.Kernel(kernel.Name).Listing(local)
		if err != nil {
			return err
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
