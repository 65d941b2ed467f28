// Command weft builds and runs OpenCL kernels on the CPU, and runs OpenCL applications on Weft.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/cmd/weft/internal/job"
	"github.com/weftcl/weft/internal/cores"
)

func main() {
	job.RunTrampoline()
	cores.KeepSpareProcessors(1)
	ctx := context.Background()
	if !signal.Ignored(os.Interrupt) { // as it is in a script's background job
		ctx, _ = signal.NotifyContext(ctx, os.Interrupt)
	}
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	root := &cobra.Command{
		Use: "weft", Short: "Weft runs OpenCL kernels on CPU cores", Version: version(),
		SilenceUsage: true, SilenceErrors: true,
	}
	root.AddCommand(runCommand(), buildCommand(), infoCommand(), execCommand(), coverCommand(), versionCommand())
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	message := strings.TrimSuffix(err.Error(), "\n")
	if _, isLog := errors.AsType[*clc.Error](err); !isLog {
		message = "weft: " + message
	}
	root.PrintErrln(message)
	return 1
}

// exitStatus is the error of a command that has said all that there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// report writes a command's results to its standard output.
func report(cmd *cobra.Command, text string) error {
	_, err := fmt.Fprint(cmd.OutOrStdout(), text)
	return err
}
