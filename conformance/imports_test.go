package conformance

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// floors gives the floors of each folder, from the top. A package imports only from lower floors, and from its own
// room. A bar separates the rooms of a floor, and "." is the folder's own package. What a folder's row does not name
// is held only to the rows of the folders around it.
var floors = map[string][]string{
	".":       {"cmd | icd | conformance | examples", "runtime", "clc | exec", "internal"},
	"runtime": {"cltest", "cl", "opencl"},
	"exec":    {".", "internal"},
	"exec/internal": {
		"spmd | codegen native | checker | compare",
		"interp | enqueue | printf | heap | pool",
		"target | pages | cache",
		"abi",
	},
	"exec/internal/spmd": {".", "rewrite | group", "widen", "plan", "regions", "kernel", "shape | rule"},
	"internal":           {"opt | coverage", "analysis | inspect", "ir | debugging", "pass | feature | khr | process"},
}

// roomOf returns the floor, counted from the top, and the room on it that a row gives to a name.
func roomOf(row []string, name string) (floor, room int, named bool) {
	for floor, rooms := range row {
		for room, names := range strings.Split(rooms, "|") {
			if slices.Contains(strings.Fields(names), name) {
				return floor, room, true
			}
		}
	}
	return 0, 0, false
}

// mayImport judges an import by the row of the folder where the two paths part.
func mayImport(from, to string) bool {
	folder, a, b := ".", strings.Split(from+"/.", "/"), strings.Split(to+"/.", "/")
	for len(a) > 1 && a[0] == b[0] {
		folder, a, b = path.Join(folder, a[0]), a[1:], b[1:]
	}
	fromFloor, fromRoom, fromNamed := roomOf(floors[folder], a[0])
	toFloor, toRoom, toNamed := roomOf(floors[folder], b[0])
	if !fromNamed || !toNamed {
		return folder != "."
	}
	return fromFloor < toFloor || fromFloor == toFloor && fromRoom == toRoom
}

// TestImportsRunOneWay reads every Go file, so the rules hold for tests and on all platforms.
func TestImportsRunOneWay(t *testing.T) {
	const module = "github.com/weftcl/weft/"
	tree, imports := os.DirFS(".."), 0
	require.NoError(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case path.Ext(name) != ".go":
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join("..", name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			if to, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours {
				assert.True(t, mayImport(path.Dir(name), to), "%s imports %s", name, to)
				imports++
			}
		}
		return nil
	}))
	assert.Positive(t, imports)
}

func TestFloorsRefuseImportsThatLeadUpOrAcross(t *testing.T) {
	for from, to := range map[string]string{
		"internal/opt":             "clc",
		"internal/analysis":        "internal/opt",
		"clc/internal/lower":       "exec",
		"runtime/opencl":           "runtime/cl",
		"exec/internal/interp":     "exec",
		"exec/internal/codegen":    "exec/internal/spmd/shape",
		"exec/internal/spmd/plan":  "exec/internal/spmd/widen",
		"exec/internal/spmd/shape": "exec/internal/spmd",
		"unlisted":                 "internal/ir",
	} {
		assert.False(t, mayImport(from, to), "%s imports %s", from, to)
	}
}
