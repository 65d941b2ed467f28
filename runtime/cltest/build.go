package cltest

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/runtime/cl"
)

// Build builds OpenCL C, or stops the test with the compiler's log. If the source is a string literal in the
// package's files, positions are those in the Go file.
func Build(t testing.TB, source string, options ...Option) *Program {
	t.Helper()
	_, file, line, _ := runtime.Caller(1)
	name, placed := place(source, filepath.Base(file), line)
	return build(t, options, func(r *rig) (*cl.Program, error) {
		return r.context.Build(placed, clc.QuotedOptions("-s", name)+r.flags)
	})
}

// BuildFile is [Build] for a file, with headers beside it, or for a SPIR-V module if the name ends in .spv.
func BuildFile(t testing.TB, path string, options ...Option) *Program {
	t.Helper()
	return build(t, options, func(r *rig) (*cl.Program, error) {
		if isSPIRV(path) {
			return r.buildSPIRV(os.ReadFile(path))
		}
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		return r.context.Build(string(source), clc.QuotedOptions("-s", path)+clc.QuotedOptions("-I", filepath.Dir(path))+r.flags)
	})
}

// BuildFS is [BuildFile] for a file of fsys, such as an [embed.FS], which must have the headers too.
func BuildFS(t testing.TB, fsys fs.FS, name string, options ...Option) *Program {
	t.Helper()
	return build(t, options, func(r *rig) (*cl.Program, error) {
		if isSPIRV(name) {
			return r.buildSPIRV(fs.ReadFile(fsys, name))
		}
		return r.context.BuildFS(fsys, name, clc.QuotedOptions("-I", filepath.Dir(name))+r.flags)
	})
}

func isSPIRV(name string) bool { return strings.EqualFold(filepath.Ext(name), ".spv") }

func (r *rig) buildSPIRV(module []byte, err error) (*cl.Program, error) {
	if err != nil {
		return nil, err
	}
	return r.context.BuildSPIRV(module, r.flags, r.constants)
}

func build(t testing.TB, options []Option, compile func(*rig) (*cl.Program, error)) *Program {
	t.Helper()
	r := newRig(t, options)
	program, err := compile(r)
	if err != nil {
		t.Fatal(explain(err))
	}
	if warnings := strings.TrimSpace(program.Log()); warnings != "" {
		t.Logf("\n%s", warnings)
	}
	return &Program{r, program}
}

// place looks for a source in the files of the package under test, whose folder is the working one. It returns
// the file and the source after so many blanks that its positions are the file's.
func place(source, callerFile string, callerLine int) (name, placed string) {
	names := []string{callerFile}
	for _, pattern := range []string{"*.cl", "*/*.cl", "*.go"} {
		matches, _ := filepath.Glob(pattern) // the patterns are well formed
		names = append(names, matches...)
	}
	for _, name := range names {
		data, _ := os.ReadFile(name) // what cannot be read has no source in it
		text := string(data)
		if filepath.Ext(name) == ".go" {
			text = strings.ReplaceAll(text, "\r", "") // as in a raw string
		} else if text != source {
			continue
		}
		// The caller's file may have the same string several times.
		if at := nearest(text, source, callerLine); at >= 0 {
			before := text[:at]
			column := len(before) - strings.LastIndexByte(before, '\n') - 1
			return name, strings.Repeat("\n", strings.Count(before, "\n")) + strings.Repeat(" ", column) + source
		}
	}
	return "<source>", source
}

// nearest returns the last place of a string that starts no later than a line, or else its first, or -1.
func nearest(text, wanted string, line int) int {
	end := 0
	for range line {
		end += strings.IndexByte(text[end:], '\n') + 1
	}
	if at := strings.LastIndex(text[:min(max(end-1, 0)+len(wanted), len(text))], wanted); at >= 0 {
		return at
	}
	return strings.Index(text, wanted)
}
