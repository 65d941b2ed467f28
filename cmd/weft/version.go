package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/weftcl/weft/internal/feature"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print the release, and what it was built from",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return report(cmd, "weft version "+version()+"\n") },
	}
}

func version() string {
	module := ""
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		module = info.Main.Version + ", " // which names the commit
	}
	return fmt.Sprintf("%s (%s%s %s/%s)", feature.Release, module, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
