// Command suites runs outside test suites on Weft's driver, a process for each test, and compares the
// outcomes with the lists in conformance/expected. Run it from the project's root, after make.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"
)

type options struct {
	vendors, expected, logs, only string
	jobs                          int
	timeout                       time.Duration
}

func main() {
	var o options
	root := &cobra.Command{Use: "suites", Short: "Run outside test suites on Weft", SilenceUsage: true}
	flags := root.PersistentFlags()
	flags.StringVar(&o.vendors, "vendors", "build/vendors", "the `FOLDER` that holds the driver's .icd file")
	flags.StringVar(&o.expected, "expected", "conformance/expected", "the `FOLDER` with the lists of expected outcomes")
	flags.StringVar(&o.logs, "logs", "build/logs", "the `FOLDER` for the output of tests that do not pass")
	flags.StringVar(&o.only, "only", "", "run the tests whose names match a `REGEXP`")
	flags.IntVar(&o.jobs, "jobs", runtime.GOMAXPROCS(0), "tests to run at a time")
	flags.DurationVar(&o.timeout, "timeout", 15*time.Minute, "the time after which a test has hung")
	root.AddCommand(&cobra.Command{
		Use: "piglit [FOLDER]", Short: "Run piglit's OpenCL tests, by default from Debian's package", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.run(cmd, findPiglitTests, append(args, debianPiglit)[0])
		},
	}, &cobra.Command{
		Use: "cts FOLDER", Short: "Run the Khronos test programs that were built in a folder", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, findCTSTests, args[0]) },
	})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := root.ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}

func (o *options) run(cmd *cobra.Command, find func(folder string) ([]test, error), folder string) error {
	only, err := regexp.Compile(o.only)
	if err != nil {
		return err
	}
	if o.vendors, err = filepath.Abs(o.vendors); err != nil {
		return err
	}
	if drivers, _ := filepath.Glob(filepath.Join(o.vendors, "*.icd")); len(drivers) == 0 {
		return fmt.Errorf("no driver in %s: run make first", o.vendors)
	}
	expected, err := readExpected(filepath.Join(o.expected, cmd.Name()+".txt"))
	if err != nil {
		return err
	}
	if folder, err = filepath.Abs(folder); err != nil {
		return err
	}
	tests, err := find(folder)
	if err != nil {
		return err
	}
	if tests = slices.DeleteFunc(tests, func(t test) bool { return !only.MatchString(t.name) }); len(tests) == 0 {
		return fmt.Errorf("no test in %s matches %q", folder, o.only)
	}
	results, err := o.runAll(cmd.Context(), tests)
	if err != nil {
		return err
	}
	report, surprises := summarize(results, expected)
	fmt.Print(report)
	if surprises > 0 {
		return fmt.Errorf("%d outcomes differ from the list; the output is in %s", surprises, o.logs)
	}
	return nil
}
