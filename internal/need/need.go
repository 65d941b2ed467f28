// Package need skips the tests for which a machine lacks a tool.
package need

import (
	"os"
	"os/exec"
	"testing"
)

// Package skips the test unless a program or file of a Debian package is there. In CI it fails instead.
func Package(t testing.TB, debianPackage, path string) {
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

// Go skips the test without the go command, which an emulated system lacks even in CI.
func Go(t testing.TB) {
	t.Helper()
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs the go command")
	}
}
