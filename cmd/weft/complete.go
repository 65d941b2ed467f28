package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// completeFile offers a first argument that is a file with one of the extensions.
func completeFile(extensions ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return extensions, cobra.ShellCompDirectiveFilterFileExt
	}
}

var completeSource = completeFile("cl", "spv")

// completeFlag sets how a flag's value is completed.
func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	_ = cmd.RegisterFlagCompletionFunc(flag, complete) // fails only for a flag that is missing, or has one already
}

func (f *sourceFlags) completeKernel(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		if program, err := f.compile(args[0]); err == nil {
			for _, kernel := range program.Module().Kernels() {
				names = append(names, kernel.Name)
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeArgument offers the file, then the parameters that have no value yet, and after = any file.
func (f *runFlags) completeArgument(cmd *cobra.Command, args []string, word string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		return completeSource(cmd, args, word)
	}
	program, err := f.compile(args[0])
	if err != nil || strings.Contains(word, "=") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	if kernel, err := f.onlyKernel(program); err == nil {
		for _, param := range parameters(kernel) {
			if !param.Queue && !slices.ContainsFunc(args, func(given string) bool { return strings.HasPrefix(given, param.Name+"=") }) {
				names = append(names, cobra.CompletionWithDesc(param.Name+"=", param.TypeName))
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveKeepOrder
}
