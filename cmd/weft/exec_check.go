package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/weftcl/weft/cmd/weft/internal/job"
	"github.com/weftcl/weft/internal/inspect"
)

const nothingLaunched = `weft: no kernel was launched on Weft, so nothing was checked. Likely causes:
  - the results were cached, as those of go test are without -count=1
  - the application chose another platform, or wants a GPU, and Weft's device is a CPU
  - it ran elevated on Windows, where the loader ignores the variable that leads to Weft
  - it ran with a cleared environment, as under sudo or in a container
`

// runChecked runs an application under the checker. A failure of the application's own comes before ours.
func runChecked(cmd *cobra.Command, path string, args []string, jsonFile string) error {
	if jsonFile != "" { // a bad name should not cost a long run
		if err := writeFindings(jsonFile, nil); err != nil {
			return err
		}
	}
	run, err := observe(path, args)
	if run.state == nil {
		return err
	}
	status := 0
	if jsonFile != "" {
		err = errors.Join(err, writeFindings(jsonFile, run.findings))
	}
	switch {
	case len(run.findings) > 0:
		cmd.PrintErr(summary(run.findings))
		status = inspect.ExitStatus
	case !run.launched && run.state.Exited():
		cmd.PrintErr(nothingLaunched)
		status = 1
	}
	if run.launched {
		inspect.NoteLaunch() // for a weft exec around this one
	}
	if err != nil {
		cmd.PrintErrln("weft:", err)
		status = 1
	}
	return exitStatus(cmp.Or(job.Conclude(run.state), status))
}

// checkedRun is what became of an application and all of its processes.
type checkedRun struct {
	state    *os.ProcessState // nil if it did not run
	findings []inspect.Finding
	launched bool
}

// observe runs an application. Each of its processes prints what it finds, and also appends it to a log, so
// that nothing depends on their exit statuses.
func observe(path string, args []string) (run checkedRun, err error) {
	log, err := os.CreateTemp("", "weft-check")
	if err != nil {
		return run, err
	}
	defer discard(log)
	mark, err := os.CreateTemp("", "weft-launched")
	if err != nil {
		return run, err
	}
	defer discard(mark)
	env := append(os.Environ(), "WEFT_CHECK=1", "WEFT_CHECK_JSON="+log.Name(), inspect.LaunchedVariable+"="+mark.Name())
	if run.state, err = job.Supervise(path, args, env); err != nil {
		return run, err
	}
	size, markErr := mark.Seek(0, io.SeekEnd)
	run.launched = size > 0
	run.findings, err = readFindings(log)
	return run, errors.Join(err, markErr)
}

func discard(file *os.File) { _, _ = file.Close(), os.Remove(file.Name()) }

func readFindings(log io.Reader) ([]inspect.Finding, error) {
	var findings inspect.Findings
	for decoder := json.NewDecoder(log); decoder.More(); {
		var f inspect.Finding
		if err := decoder.Decode(&f); err != nil {
			return findings.List, fmt.Errorf("reading the findings: %w", err)
		}
		findings.Add(f)
	}
	return findings.List, nil
}

func writeFindings(path string, findings []inspect.Finding) error {
	text, err := json.MarshalIndent(append([]inspect.Finding{}, findings...), "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o666)
}

// summary has a line for each finding, with its count over all launches and processes.
func summary(findings []inspect.Finding) string {
	text := fmt.Sprintf("weft: the checker found %s:\n", inspect.Counted(len(findings), "problem"))
	for _, f := range findings {
		text += fmt.Sprintf("  %v: %s in kernel %s, %s\n", f.Position, f.Kind, f.Kernel, inspect.Counted(f.Count, "time"))
	}
	return text
}
