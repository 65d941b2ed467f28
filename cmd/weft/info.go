package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftcl/weft/runtime/cl"
)

func infoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "info",
		Short: "Describe the device and the driver",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			device, err := cl.Open(nil)
			if err != nil {
				return err
			}
			return errors.Join(report(cmd, describe(device.Info())), device.Close())
		},
	}
}

func describe(info cl.DeviceInfo) string {
	indent := "\n" + strings.Repeat(" ", 16)
	driver, err := findDriver()
	if err != nil {
		driver = strings.ReplaceAll(err.Error(), "\n", indent)
	}
	var text strings.Builder
	line := func(name string, value any) { fmt.Fprintf(&text, "%-16s%v\n", name, value) }
	line("Platform", info.Platform)
	line("Device", info.Name)
	line("Version", info.Version)
	line("Threads", info.ComputeUnits)
	line("Largest group", info.Limits.GroupSize)
	line("Sub-group", info.SubGroupSize)
	line("Global memory", fmt.Sprint(info.GlobalMemory>>20, " MiB"))
	line("Largest buffer", fmt.Sprint(info.Limits.BufferSize>>20, " MiB"))
	line("Local memory", fmt.Sprint(info.Limits.LocalMemory>>10, " KiB"))
	line("Driver", driver)
	line("SPIR-V", strings.Join(info.SPIRV, " "))
	line("Features", strings.Join(info.Features, indent))
	line("Extensions", strings.Join(info.Extensions, indent))
	return text.String()
}
