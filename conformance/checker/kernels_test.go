// Package checker tests the checker from source to report.
package checker

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
)

// Each kernel of testdata runs as two groups of four, unless its first line ends in "// range GLOBAL LOCAL".
// A pointer has 16 elements, or as many as there are work-items. The ints of a buffer count from 0, but one
// named zeros holds those, fresh has no contents, and ro and wo have the host's flags. An image has 4 by 4 texels.
//
// A line ends in "// want KIND: TEXT" for each finding there; TEXT is a part of the report. Any other fails the test.

var rangeMark = regexp.MustCompile(`// range (\d+) (\d+)`)

func build(t testing.TB, source string) *ir.Module {
	t.Helper()
	program, err := clc.Build([]byte(source), "-cl-std=CL3.0")
	require.NoError(t, err)
	return program.Module()
}

func argumentsOf(t *testing.T, kernel *ir.Func, length int, inspected *inspect.Launch) (args []exec.Arg) {
	for _, param := range kernel.Kernel.Args {
		inspected.Access = append(inspected.Access, map[string]ir.Access{"ro": ir.AccessReadOnly, "wo": ir.AccessWriteOnly}[param.Name])
		size := length
		if param.Layout != nil {
			size *= int(param.Layout.Size)
		} else if param.Kind == ir.ArgImage {
			size = 4 * 4 * 4
		}
		memory, err := exec.Allocate(int64(size))
		require.NoError(t, err)
		t.Cleanup(memory.Free)
		bytes := memory.Bytes()
		for i := 0; i < size && param.Name != "zeros"; i += 4 {
			bytes[i] = byte(i / 4)
		}
		if param.Name == "fresh" {
			inspected.Memory.Allocated(bytes)
		}
		switch {
		case param.Pipe:
			pipe, err := exec.AllocatePipe(uint32(param.Layout.Size), uint32(length))
			require.NoError(t, err)
			t.Cleanup(pipe.Free)
			args = append(args, exec.BufferArg(pipe))
		case param.Kind == ir.ArgLocal:
			args = append(args, exec.LocalArg(int64(size)))
		case param.Kind == ir.ArgImage:
			const rgba8 = 0x10B5<<16 | 0x10D2
			args = append(args, exec.ImageArg(&exec.Image{
				Memory: memory, Format: rgba8, Width: 4, Height: 4, Depth: 1, Layers: 1, RowPitch: 16, SlicePitch: 64,
			}))
		case param.Kind == ir.ArgBuffer:
			args = append(args, exec.BufferArg(memory))
		default:
			args = append(args, exec.ValueArg(bytes[:param.Layout.Size]))
		}
	}
	return args
}

// launch runs a kernel as described above.
func launch(ctx context.Context, t *testing.T, module *ir.Module, kernel *ir.Func, session *inspect.Session) error {
	global, local := 8, 4
	if mark := rangeMark.FindStringSubmatch(inspect.PlaceOf(kernel.Pos).Source); mark != nil {
		global, _ = strconv.Atoi(mark[1])
		local, _ = strconv.Atoi(mark[2])
	}
	executor := exec.New(exec.Config{})
	defer executor.Close()
	program := executor.Load(module)
	defer program.Close()
	inspected := session.NewLaunch()
	args := argumentsOf(t, kernel, max(16, global), inspected)
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return program.Kernel(kernel.Name).Run(ctx, &exec.Launch{
		Dims: 1, Global: [3]uint64{uint64(global)}, Local: [3]uint64{uint64(local)}, Args: args, Enqueue: exec.Enqueue{DefaultQueue: 1},
		Inspection: inspected,
	})
}

func findingsOf(t *testing.T, module *ir.Module, kernel *ir.Func, seed uint64) []inspect.Finding {
	t.Helper()
	session := inspect.NewSession(inspect.Options{Check: true, Seed: seed})
	require.NoError(t, launch(t.Context(), t, module, kernel, session), kernel.Name)
	return session.Findings()
}

func TestKernels(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.cl")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, err := os.ReadFile(path)
			require.NoError(t, err)
			module := build(t, string(source))
			var all []inspect.Finding
			for _, kernel := range module.Kernels() {
				findings := findingsOf(t, module, kernel, 0)
				assert.Equal(t, findings, findingsOf(t, module, kernel, 0), "a second run of %s", kernel.Name)
				for seed := range uint64(3) {
					shuffled := findingsOf(t, module, kernel, seed+1)
					assert.Equal(t, len(findings) == 0, len(shuffled) == 0, "%s with seed %d: %v", kernel.Name, seed+1, shuffled)
				}
				all = append(all, findings...)
			}
			matchMarks(t, string(source), all)
		})
	}
}

func matchMarks(t *testing.T, source string, findings []inspect.Finding) {
	for i, line := range strings.Split(source, "\n") {
		for _, mark := range strings.Split(line, " // want ")[1:] {
			kind, text, _ := strings.Cut(mark, ": ")
			found := slices.IndexFunc(findings, func(f inspect.Finding) bool {
				if f.Source = ""; f.Related != nil {
					f.Related = &inspect.Related{Message: fmt.Sprint(f.Related.Message, " at line ", f.Related.Line)}
				}
				return f.Line == i+1 && string(f.Kind) == kind && strings.Contains(f.String(), text)
			})
			if assert.GreaterOrEqual(t, found, 0, "line %d lacks %s", i+1, mark) {
				findings = slices.Delete(findings, found, found+1)
			}
		}
	}
	for _, f := range findings {
		t.Errorf("unexpected finding:\n%v", f)
	}
}
