package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

var debianPiglit = "/usr/lib/" + map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH] + "-linux-gnu/piglit"

// findPiglitTests returns piglit's OpenCL programs, and the kernel files that its tester runs.
func findPiglitTests(folder string) ([]test, error) {
	bin := filepath.Join(folder, "bin")
	tester := filepath.Join(bin, "cl-program-tester")
	if _, err := os.Stat(tester); err != nil {
		return nil, fmt.Errorf("install the package piglit, or name its folder: %w", err)
	}
	programs, err := fs.Glob(os.DirFS(bin), "cl-*")
	if err != nil {
		return nil, err
	}
	var tests []test
	for _, name := range programs {
		if program := filepath.Join(bin, name); program != tester && !strings.Contains(name, "egl") {
			tests = append(tests, test{"bin/" + name, []string{program}, folder, judgePiglit})
		}
	}
	for _, tree := range []string{"tests/cl", "generated_tests/cl"} {
		err := fs.WalkDir(os.DirFS(folder), tree, func(name string, _ fs.DirEntry, err error) error {
			if ext := path.Ext(name); ext == ".cl" || ext == ".program_test" {
				file := filepath.Join(folder, name)
				tests = append(tests, test{name, []string{tester, file}, folder, judgePiglit})
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return tests, nil
}

var piglitResult = regexp.MustCompile(`(?m)^PIGLIT: \{"result": "(pass|skip)"`)

func judgePiglit(output []byte, _ bool) outcome {
	if match := piglitResult.FindSubmatch(output); match != nil {
		return outcome(match[1])
	}
	return fail
}
