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
	cmd := &cobra.Command{
		Use:     "exec -- APP [ARG]...",
		Short:   "Run an OpenCL application with Weft as its only platform",
		Example: "  weft exec -- clinfo --list",
		Args:    cobra.MinimumNArgs(1),
		RunE:    func(_ *cobra.Command, args []string) error { return replaceProcess(args) },
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}

// replaceProcess becomes the application, which so keeps its own signals and exit status.
func replaceProcess(args []string) error {
	if _, err := opencl.ConfigFromEnv(); err != nil {
		return err
	}
	driver, err := findDriver()
	if err != nil {
		return err
	}
	path, err := exec.LookPath(args[0])
	if err != nil {
		return err
	}
	if err := errors.Join(os.Setenv("OCL_ICD_VENDORS", filepath.Dir(driver)), os.Unsetenv("OCL_ICD_FILENAMES")); err != nil {
		return err
	}
	return fmt.Errorf("cannot run %s: %w", path, syscall.Exec(path, args, os.Environ()))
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
