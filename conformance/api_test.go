package conformance

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var extendAPI = flag.Bool("extend-api", false, "add new exported names to testdata/api.txt")

// promises matches the exports that the docs promise, by package.
var promises = map[string]*regexp.Regexp{
	"runtime/cl":     regexp.MustCompile(``),
	"runtime/cltest": regexp.MustCompile(``),
	"clc":            regexp.MustCompile(`^(type Error |\*Error\.|ErrBinary$|type Program |\*Program\.Binary\()`),
	"exec":           regexp.MustCompile(`^(type Fault |\*Fault\.)`),
}

// forOwnTools matches what takes a type that may change, and so is no promise.
var forOwnTools = regexp.MustCompile(`\*opencl\.Observers|\*clc\.Program`)

// TestPublicAPIOnlyGrows holds the exported packages to the list of what users have been promised.
func TestPublicAPIOnlyGrows(t *testing.T) {
	const list = "testdata/api.txt"
	var exported []string
	for pkg, promise := range promises {
		files, err := filepath.Glob(filepath.Join("..", pkg, "*.go"))
		require.NoError(t, err)
		for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
			require.NoError(t, err)
			for _, line := range exportsOf(file) {
				if promise.MatchString(line) && !forOwnTools.MatchString(line) {
					exported = append(exported, pkg+": "+line)
				}
			}
		}
	}
	slices.Sort(exported)
	text, err := os.ReadFile(list)
	require.NoError(t, err)
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	without := func(lines, others []string) []string {
		return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
	}
	require.Empty(t, without(promised, exported), "programs that use these would break")
	if *extendAPI {
		require.NoError(t, os.WriteFile(list, []byte(strings.Join(exported, "\n")+"\n"), 0o644))
	} else {
		assert.Empty(t, without(exported, promised), "if these are meant to stay for good, run this test with -extend-api")
	}
}

// exportsOf gives a line for each exported function, method, type, field, constant and variable.
func exportsOf(file *ast.File) (lines []string) {
	ast.FileExports(file)
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			receiver := ""
			if node.Recv != nil {
				receiver = types.ExprString(node.Recv.List[0].Type) + "."
			}
			if receiver == "" || ast.IsExported(strings.TrimPrefix(receiver, "*")) {
				lines = append(lines, receiver+node.Name.Name+typesOf("[", node.Type.TypeParams, "]")+
					typesOf("(", node.Type.Params, ")")+typesOf(" (", node.Type.Results, ")"))
			}
		case *ast.ValueSpec:
			for _, name := range node.Names {
				lines = append(lines, name.Name)
			}
		case *ast.TypeSpec:
			lines = append(lines, exportsOfType(node)...)
		default:
			return true
		}
		return false
	})
	return lines
}

func exportsOfType(spec *ast.TypeSpec) []string {
	name := "type " + spec.Name.Name + typesOf("[", spec.TypeParams, "]")
	record, isStruct := spec.Type.(*ast.StructType)
	if !isStruct {
		return []string{name + " " + types.ExprString(spec.Type)}
	}
	lines := []string{name + " struct"}
	for _, field := range record.Fields.List {
		if field.Names == nil {
			lines = append(lines, name+" embeds "+types.ExprString(field.Type))
		}
		for _, member := range field.Names {
			lines = append(lines, name+" has "+member.Name+" "+types.ExprString(field.Type))
		}
	}
	return lines
}

// typesOf leaves out the names of parameters, which callers cannot see.
func typesOf(before string, fields *ast.FieldList, after string) string {
	if fields == nil {
		return ""
	}
	var all []string
	for _, field := range fields.List {
		all = append(all, slices.Repeat([]string{types.ExprString(field.Type)}, max(len(field.Names), 1))...)
	}
	return before + strings.Join(all, ", ") + after
}
