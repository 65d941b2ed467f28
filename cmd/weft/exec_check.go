package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/weftcl/weft/internal/inspect"
)

// runChecked runs an application under the checker. Each of its processes prints what it finds, and also
// appends it to a log, so that nothing depends on their exit statuses.
func runChecked(cmd *cobra.Command, path string, args []string, jsonFile string) error {
	log, err := os.CreateTemp("", "weft-check")
	if err != nil {
		return err
	}
	defer func() { _, _ = log.Close(), os.Remove(log.Name()) }()
	if jsonFile != "" { // a bad name should not cost a long run
		if err := writeFindings(jsonFile, nil); err != nil {
			return err
		}
	}
	status, err := supervise(&exec.Cmd{
		Path: path, Args: args, Env: append(os.Environ(), "WEFT_CHECK=1", "WEFT_CHECK_JSON="+log.Name()),
		Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(),
	})
	if err != nil {
		return err
	}
	findings, err := readFindings(log)
	if len(findings) > 0 {
		cmd.PrintErr(summary(findings))
		if status == 0 {
			status = inspect.ExitStatus
		}
	}
	if jsonFile != "" {
		err = errors.Join(err, writeFindings(jsonFile, findings))
	}
	if err != nil || status == 0 {
		return err
	}
	return exitStatus(status)
}

// supervise runs a program to its end, and returns its status as a shell would. A terminal interrupts the
// program itself; a request to terminate is passed on.
func supervise(app *exec.Cmd) (status int, err error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM)
	defer close(signals)
	defer signal.Stop(signals)
	if err := app.Start(); err != nil {
		return 0, err
	}
	go func() {
		for s := range signals {
			_ = app.Process.Signal(s) // fails once it has ended
		}
	}()
	if err := app.Wait(); app.ProcessState == nil {
		return 0, err
	}
	return shellStatus(app.ProcessState), nil
}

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
