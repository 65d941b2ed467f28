//go:build linux && (amd64 || arm64)

// Command bench times the same kernels on several OpenCL drivers, a new process for each measurement,
// and prints them side by side. Run it from the project's root, after make, on an idle machine.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

const measurementTimeout = 5 * time.Minute

var ownSets = []string{"conformance/testdata/bench/applications", "conformance/testdata/bench/kernels"}

// cachesOff makes every measurement compile its kernel.
var cachesOff = []string{"POCL_KERNEL_CACHE=0", "WEFT_CACHE=off"}

type options struct {
	folders                  []string
	only, weft, chart, spirv string
	rounds                   int
	scales                   bool
}

// driver is a name, and the value of OCL_ICD_VENDORS that makes it the only platform.
type driver struct{ name, vendors string }

func main() {
	var o options
	root := &cobra.Command{
		Use:   "bench [NAME=VENDORS]...",
		Short: "Time Weft beside other OpenCL drivers",
		Long: "Each argument names a peer, and its .icd file or the folder that holds it.\n" +
			"With none, the peers are the drivers in /etc/OpenCL/vendors.",
		Args: cobra.ArbitraryArgs, SilenceUsage: true,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, args) },
	}
	flags := root.Flags()
	flags.StringArrayVar(&o.folders, "kernels", ownSets, "a `FOLDER` of kernels, which is reported as one set; may be repeated")
	flags.StringVar(&o.only, "only", "*", "run the kernels whose names match a `GLOB`")
	flags.StringVar(&o.weft, "vendors", "build/vendors", "the `FOLDER` that holds Weft's .icd file")
	flags.StringVar(&o.chart, "chart", "", "also draw the run times in an SVG `FILE`")
	flags.StringVar(&o.spirv, "spirv", "", "give Weft the SPIR-V that clang makes with an `OPTION` such as -O2")
	flags.IntVar(&o.rounds, "rounds", 3, "measurements of which the best counts")
	flags.BoolVar(&o.scales, "scaling", false, "compare Weft on all cores with Weft on one, by the median of the rounds")
	root.MarkFlagsMutuallyExclusive("scaling", "chart")
	root.MarkFlagsMutuallyExclusive("scaling", "spirv")
	root.AddCommand(&cobra.Command{Use: "measure [KERNEL RESULTS [MODULE]]", Hidden: true, RunE: measureInThisProcess})
	if root.Execute() != nil {
		os.Exit(1)
	}
}

func (o *options) run(cmd *cobra.Command, args []string) error {
	vendors, err := filepath.Abs(o.weft)
	if err != nil {
		return err
	}
	var paths []string
	for _, folder := range o.folders {
		matches, _ := filepath.Glob(filepath.Join(folder, o.only+".cl"))
		paths = append(paths, matches...)
	}
	if len(paths) == 0 || o.rounds < 1 {
		return fmt.Errorf("nothing to measure: %d kernels in %s match %q, for %d rounds", len(paths), o.folders, o.only, o.rounds)
	}
	scratch, err := os.MkdirTemp("", "weft-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	weft := driver{"Weft", vendors}
	if o.scales {
		gains, err := o.scaling(cmd.Context(), weft, paths, scratch)
		fmt.Print(gains)
		return err
	}
	peers, err := findPeers(args)
	if err != nil {
		return err
	}
	return o.sideBySide(cmd, append(peers, weft), paths, scratch)
}

func kernelName(path string) string { return strings.TrimSuffix(filepath.Base(path), ".cl") }

// resultsPrefix goes by the kernel's number, since two sets may have kernels of one name.
func resultsPrefix(scratch string, kernel int) string {
	return filepath.Join(scratch, fmt.Sprint(kernel, "-"))
}

func (o *options) sideBySide(cmd *cobra.Command, drivers []driver, paths []string, scratch string) error {
	r := report{drivers: drivers}
	for i, path := range paths {
		cmd.PrintErrln(kernelName(path))
		results := resultsPrefix(scratch, i)
		if o.spirv != "" {
			if err := compileToSPIRV(cmd.Context(), path, o.spirv, results+".spv"); err != nil {
				return err
			}
		}
		r.add(filepath.Dir(path), row{kernelName(path), o.compare(cmd, r.drivers, path, results)})
	}
	r.latency = row{figures: o.compare(cmd, r.drivers)}
	fmt.Print(r.tables())
	if o.chart != "" {
		if err := os.WriteFile(o.chart, r.chart(), 0o666); err != nil {
			return err
		}
	}
	if r.weftFailed() {
		return errors.New("a measurement of Weft failed")
	}
	return nil
}

func findPeers(args []string) (peers []driver, err error) {
	for _, arg := range args {
		name, vendors, ok := strings.Cut(arg, "=")
		if !ok {
			return nil, fmt.Errorf("%q is not NAME=VENDORS", arg)
		}
		peers = append(peers, driver{name, vendors})
	}
	if len(args) > 0 {
		return peers, nil
	}
	installed, _ := filepath.Glob("/etc/OpenCL/vendors/*.icd")
	for _, file := range installed {
		if name := strings.TrimSuffix(filepath.Base(file), ".icd"); name != "weft" {
			peers = append(peers, driver{name, file})
		}
	}
	if len(peers) == 0 {
		return nil, errors.New("no other driver is installed: name one as NAME=VENDORS")
	}
	return peers, nil
}

// compare returns each driver's best figures, or nil for one that ever failed. The drivers take turns,
// so that a drift in the machine's speed is shared.
func (o *options) compare(cmd *cobra.Command, drivers []driver, args ...string) []figures {
	best := make([]figures, len(drivers))
	for round := range o.rounds {
		for i, d := range drivers {
			if round > 0 && best[i] == nil {
				continue
			}
			args := args
			if o.spirv != "" && len(args) == 2 && i == len(drivers)-1 {
				args = append(args, args[1]+".spv")
			}
			measured, err := d.measure(cmd.Context(), args)
			if err != nil {
				cmd.PrintErrf("%s: %v\n", d.name, err)
			}
			for name, value := range measured {
				if round > 0 {
					measured[name] = min(value, best[i][name])
				}
			}
			best[i] = measured
		}
	}
	return best
}

func (d driver) measure(ctx context.Context, args []string, env ...string) (measured figures, err error) {
	ctx, cancel := context.WithTimeout(ctx, measurementTimeout)
	defer cancel()
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	child := exec.CommandContext(ctx, self, append([]string{"measure", "--"}, args...)...)
	child.Env = slices.Concat(os.Environ(), env, cachesOff, []string{"OCL_ICD_VENDORS=" + d.vendors})
	var complaint bytes.Buffer
	child.Stderr = &complaint
	output, err := child.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %.300s", err, &complaint)
	}
	return measured, json.Unmarshal(output, &measured)
}
