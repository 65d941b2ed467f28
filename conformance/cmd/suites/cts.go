package main

import (
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

var ctsName = regexp.MustCompile(`(?m)^\t.+$`)

// findCTSTests asks every test_ program under a folder for its tests. A group is named after its folder.
func findCTSTests(folder string) ([]test, error) {
	var tests []test
	err := filepath.WalkDir(folder, func(program string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !strings.HasPrefix(entry.Name(), "test_") || filepath.Ext(program) != "" {
			return err
		}
		list, err := exec.Command(program, "--list").Output()
		if err != nil {
			return fmt.Errorf("%s --list: %w", program, err)
		}
		dir := filepath.Dir(program)
		names := ctsName.FindAllString(string(list), -1)
		for _, name := range names {
			name = strings.TrimSpace(name)
			command := []string{program, "-w"}
			if len(names) > 1 { // a program with one test may take a name for a filter, and then run nothing
				command = append(command, name)
			}
			tests = append(tests, test{filepath.Base(dir) + "/" + name, command, dir, judgeCTS})
		}
		return nil
	})
	return tests, err
}

var ctsSkip = regexp.MustCompile(`(?m)^(\S+ test not supported|\S+ skipped \(requires|SKIPPED \d+ of)`)

func judgeCTS(output []byte, succeeded bool) outcome {
	switch {
	case !succeeded:
		return fail
	case ctsSkip.Match(output):
		return skip
	}
	return pass
}
