package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/weftcl/weft/internal/opencl"
)

func execCommand() *cobra.Command {
	var check bool
	var jsonFile string
	cmd := &cobra.Command{
		Use:     "exec [flags] -- APP [ARG]...",
		Short:   "Run an OpenCL application with Weft as its only platform",
		Example: "  weft exec -- clinfo --list\n  weft exec --check -- ./app",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := prepareApplication(args[0])
			if err != nil {
				return err
			}
			if check || jsonFile != "" || os.Getenv("WEFT_CHECK") == "1" {
				return runChecked(cmd, path, args, jsonFile)
			}
			// Becoming the application leaves it its own signals and exit status.
			return fmt.Errorf("cannot run %s: %w", path, syscall.Exec(path, args, os.Environ()))
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "look for bugs in the kernels, and fail if there are any")
	cmd.Flags().StringVar(&jsonFile, "json", "", "check, and write the findings to `FILE` as JSON")
	cmd.Flags().SetInterspersed(false)
	return cmd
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
	return path, errors.Join(os.Setenv("OCL_ICD_VENDORS", filepath.Dir(driver)), os.Unsetenv("OCL_ICD_FILENAMES"))
}

// findDriver returns the ICD file that make puts beside this command.
func findDriver() (string, error) {
	command, err := os.Executable()
	if err != nil {
		return "", err
	}
	driver := filepath.Join(filepath.Dir(command), "vendors", "weft.icd")
	if _, err := os.Stat(driver); err != nil {
		return "", errors.New("no driver beside this command: run make in Weft's source folder, then use build/weft")
	}
	return driver, nil
}
