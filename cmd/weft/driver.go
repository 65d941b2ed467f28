package main

import (
	"errors"
	"os"
	"path/filepath"
)

var errNoDriver = errors.New(`no driver is beside this command, as go install builds none; to get one, with make and a C compiler:
  git clone https://github.com/weftcl/weft && cd weft && make && sudo make install
and then use the weft that this installs`)

// findDriver returns the library that make, make install or make windows puts near this command.
func findDriver() (string, error) {
	command, err := os.Executable()
	if err != nil {
		return "", err
	}
	for _, place := range []string{"lib/libweft.so", "../lib/weft/libweft.so", "weft.dll"} {
		driver := filepath.Join(filepath.Dir(command), place)
		if _, err := os.Stat(driver); err == nil {
			return driver, nil
		}
	}
	return "", errNoDriver
}
