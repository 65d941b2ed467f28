package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"

	"github.com/weftcl/weft/cmd/weft/internal/array"
)

// screenful is the most elements that a terminal gets unasked.
const screenful = 4096

// output is where an argument goes after the launch.
type output struct {
	*argument
	requested bool
	path      string // empty for standard output
	encode    func() ([]byte, error)
}

// planOutputs checks all that it can before the launch, which may be long. With no requests, everything that
// the kernel may write is printed.
func (c *call) planOutputs(requests []string, global []int) ([]output, error) {
	var writable, outputs []output
	for _, a := range c.arguments {
		if a.isOutput() && a.data != nil {
			writable = append(writable, output{argument: a})
		}
	}
	if len(requests) == 0 {
		return writable, nil
	}
	for _, request := range requests {
		name, path, named := strings.Cut(request, "=")
		o := output{argument: c.find(name), path: path}
		switch {
		case named && (o.argument == nil || o.data == nil || !o.isMemory()):
			return nil, fmt.Errorf("--output: there is no buffer or image %q", name)
		case !named && len(writable) != 1:
			return nil, fmt.Errorf("--output takes PARAMETER=FILE, since the kernel may write %d of its arguments", len(writable))
		case !named:
			o = output{argument: writable[0].argument, path: request}
		}
		o.requested = true
		if err := o.prepare(global); err != nil {
			return nil, fmt.Errorf("--output %s: %w", request, err)
		}
		if o.path != "" && slices.ContainsFunc(outputs, func(other output) bool { return other.path == o.path }) {
			return nil, fmt.Errorf("--output names %s twice", o.path)
		}
		outputs = append(outputs, o)
	}
	return outputs, nil
}

func (o *output) prepare(global []int) (err error) {
	if o.path == "-" {
		o.path = ""
		return nil
	}
	if len(o.data.Shape) == 1 && o.data.Shape.Len() == array.Shape(global).Len() {
		o.data.Shape = global // a flat buffer with an element for each work-item
	}
	if o.encode, err = o.data.Encoder(o.path); err != nil {
		return err
	}
	target, _ := filepath.EvalSymlinks(o.path) // so that a link stays one; it fails if there is no file yet
	o.path = filepath.Clean(cmp.Or(target, o.path))
	if info, err := os.Stat(o.path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	probe, err := os.CreateTemp(filepath.Dir(o.path), ".weft")
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", filepath.Dir(o.path), errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// writeOutputs replaces no file until all have their contents, and replaces each in one step.
func writeOutputs(cmd *cobra.Command, outputs []output) (err error) {
	contents := make([][]byte, len(outputs))
	for i, o := range outputs {
		if o.path == "" {
			continue
		}
		if contents[i], err = o.encode(); err != nil {
			return fmt.Errorf("%s: %w", o.path, err)
		}
	}
	for i, o := range outputs {
		switch {
		case o.path != "":
			err = maybe.WriteFile(o.path, contents[i], 0o666)
		case !o.requested && o.data.Shape.Len() > screenful && isTerminal(cmd.OutOrStdout()):
			err = report(cmd, fmt.Sprintf("%s has %v elements: save them with -o %[1]s=FILE, or print them with -o %[1]s=-\n", o.Name, o.data.Shape))
		default:
			err = report(cmd, o.Name+" ="+o.data.Show()+"\n")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
