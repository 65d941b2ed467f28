// Package testenv runs the outside tools that tests use, and skips a test where the machine lacks one.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// NeedPackage skips the test unless a program or file of a Debian package is there. In CI it fails instead.
func NeedPackage(t testing.TB, debianPackage, path string) {
	t.Helper()
	_, notFile := os.Stat(path)
	if _, notProgram := exec.LookPath(path); notFile == nil || notProgram == nil {
		return
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("install the Debian package %s", debianPackage)
	}
	t.Skipf("needs the Debian package %s", debianPackage)
}

// NeedGo skips the test without the go command, which an emulated system lacks even in CI.
func NeedGo(t testing.TB) {
	t.Helper()
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs the go command")
	}
}
