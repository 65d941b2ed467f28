package main

import (
	"errors"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/weftcl/weft/cmd/weft/internal/job"
	"github.com/weftcl/weft/runtime/opencl"
)

func execCommand() *cobra.Command {
	var check, remarks bool
	var jsonFile, cover string
	cmd := &cobra.Command{
		Use:     "exec [flags] -- APP [ARG]...",
		Short:   "Run an OpenCL application with Weft as its only platform",
		Example: "  weft exec -- clinfo --list\n  weft exec --check -- ./app",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := errors.Join(setCover(cover), setRemarks(remarks)); err != nil {
				return err
			}
			path, err := prepareApplication(args[0])
			if err != nil {
				return err
			}
			if check || jsonFile != "" || os.Getenv("WEFT_CHECK") == "1" {
				return runChecked(cmd, path, args, jsonFile)
			}
			return job.Become(path, args)
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "look for bugs in the kernels, and fail if there are any, or if none is launched")
	cmd.Flags().StringVar(&jsonFile, "json", "", "check, and write the findings to `FILE` as JSON")
	cmd.Flags().StringVar(&cover, "cover", "", "add the lines and branches that kernels run to the LCOV `FILE`")
	cmd.Flags().BoolVar(&remarks, "remarks", false, remarksUsage)
	cmd.Flags().SetInterspersed(false)
	return cmd
}

const remarksUsage = "say on standard error how each kernel was vectorized, and which plan won a race"

// setRemarks has the devices that are opened from now on make remarks, if they are wanted.
func setRemarks(wanted bool) error {
	if !wanted {
		return nil
	}
	return os.Setenv("WEFT_REMARKS", "1")
}

// prepareApplication finds an application, and sets the variables that lead it to Weft.
func prepareApplication(name string) (path string, err error) {
	if _, err := opencl.ConfigFromEnv(); err != nil {
		return "", err
	}
	driver, err := findDriver()
	if err != nil {
		return "", err
	}
	if path, err = exec.LookPath(name); err != nil {
		return "", err
	}
	// ocl-icd takes a library in the first variable. Khronos's loader finds no folder there, and reads the second.
	return path, errors.Join(os.Setenv("OCL_ICD_VENDORS", driver), os.Setenv("OCL_ICD_FILENAMES", driver))
}
