//go:build linux

package icd

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	_ "github.com/weftcl/weft/icd/internal/api" // so that a change to it reruns these tests

	"github.com/weftcl/weft/internal/testenv"
)

// This file builds the driver and the hosts, once each, and runs programs on them.

var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "weft-icd"); err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	m.Run()
}

func build(command ...string) error {
	if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, output)
	}
	return nil
}

var buildDriver = sync.OnceValue(func() error {
	// The test cache knows only of the files that this process looks at.
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err == nil {
			_, err = os.Stat(path)
		}
		return err
	})
	if err != nil {
		return err
	}
	return build("make", "-C", "..", "driver", "BUILD="+scratch)
})

// driverFile returns the path of a file that make has built.
func driverFile(t *testing.T, name string) string {
	t.Helper()
	testenv.NeedPackage(t, "make", "make")
	testenv.NeedPackage(t, "gcc", "cc")
	require.NoError(t, buildDriver())
	return filepath.Join(scratch, name)
}

func needLoader(t *testing.T) {
	t.Helper()
	testenv.NeedPackage(t, "gcc", "cc")
	testenv.NeedPackage(t, "ocl-icd-opencl-dev", "/usr/include/CL/cl_icd.h")
}

var buildHost = sync.OnceValue(func() error {
	sources, _ := filepath.Glob("testdata/host/*.c")
	flags := []string{"-Wall", "-rdynamic", "-pthread", "-o", filepath.Join(scratch, "host"), "-lOpenCL", "-ldl", "-lm"}
	return build(slices.Concat([]string{"cc"}, sources, flags)...)
})

// scenario returns the C host, set to run one of the scenarios in testdata/host.
func scenario(t *testing.T, name string, arguments ...string) *program {
	t.Helper()
	needLoader(t)
	require.NoError(t, buildHost())
	return application(t, filepath.Join(scratch, "host"), append([]string{name}, arguments...)...)
}

// compile builds a C program of one file.
func compile(t *testing.T, source string, libraries ...string) string {
	t.Helper()
	needLoader(t)
	path := filepath.Join(t.TempDir(), "program")
	require.NoError(t, build(append([]string{"cc", "-O1", source, "-o", path, "-lOpenCL", "-lm"}, libraries...)...))
	return path
}

// program is a process that sees only Weft, and keeps its caches in a folder of its own.
type program struct {
	*exec.Cmd
	t *testing.T
}

func application(t *testing.T, path string, arguments ...string) *program {
	t.Helper()
	vendors, home := driverFile(t, "vendors"), t.TempDir()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute+*soak) // for a hang
	t.Cleanup(cancel)
	p := &program{exec.CommandContext(ctx, path, arguments...), t}
	p.WaitDelay = time.Second
	return p.with("PATH="+os.Getenv("PATH"), "HOME="+home, "XDG_CACHE_HOME="+home, "XDG_DATA_HOME="+home,
		"OCL_ICD_VENDORS="+vendors, "WEFT_ENGINE="+os.Getenv("WEFT_ENGINE"))
}

func (p *program) with(variables ...string) *program {
	p.Env = append(p.Env, variables...)
	return p
}

// run requires that the program succeeds.
func (p *program) run() (stdout, stderr string) {
	p.t.Helper()
	var out, errs bytes.Buffer
	p.Stdout, p.Stderr = &out, &errs
	require.NoError(p.t, p.Run(), "%s\n%s", &out, &errs)
	return out.String(), errs.String()
}

// output also requires that it has nothing to complain of.
func (p *program) output() string {
	p.t.Helper()
	stdout, stderr := p.run()
	require.Empty(p.t, stderr)
	return stdout
}
