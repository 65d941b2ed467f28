package main

import (
	"errors"
	"os"
	"path/filepath"
)

var errNoDriver = errors.New(`no driver is beside this command, as go install builds none; to get one, with make and a C compiler:
  git clone https://github.com/weftcl/weft && make -C weft
and then use weft/build/weft`)

// findDriver returns the ICD file that make puts beside this command.
func findDriver() (string, error) {
	command, err := os.Executable()
	if err != nil {
		return "", err
	}
	driver := filepath.Join(filepath.Dir(command), "vendors", "weft.icd")
	if _, err := os.Stat(driver); err != nil {
		return "", errNoDriver
	}
	return driver, nil
}
