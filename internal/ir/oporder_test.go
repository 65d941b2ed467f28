package ir_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/ir"
)

// isOpConstant reports whether an expression of a file names an operation, perhaps converted to an integer.
func isOpConstant(file *ast.File, e ast.Expr) bool {
	var name string
	switch e := ast.Unparen(e).(type) {
	case *ast.CallExpr:
		to, ok := e.Fun.(*ast.Ident)
		isConversion := ok && strings.HasPrefix(strings.TrimPrefix(to.Name, "u"), "int") && len(e.Args) == 1
		return isConversion && isOpConstant(file, e.Args[0])
	case *ast.SelectorExpr:
		if pkg, ok := e.X.(*ast.Ident); ok && pkg.Name == "ir" {
			name = e.Sel.Name
		}
	case *ast.Ident:
		if file.Name.Name == "ir" {
			name = e.Name
		}
	}
	name, hasPrefix := strings.CutPrefix(name, "Op")
	_, isOp := ir.OpNamed(strings.ToLower(name))
	return hasPrefix && isOp
}

// orderedUses returns the places in a file that compare an operation by order or compute with it. The source is as for
// parser.ParseFile.
func orderedUses(t *testing.T, path string, source any) (places []string) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
	require.NoError(t, err)
	for node := range ast.Preorder(file) {
		ordered := false
		switch n := node.(type) {
		case *ast.BinaryExpr:
			ordered = n.Op != token.EQL && n.Op != token.NEQ && (isOpConstant(file, n.X) || isOpConstant(file, n.Y))
		case *ast.AssignStmt:
			ordered = n.Tok != token.ASSIGN && n.Tok != token.DEFINE && isOpConstant(file, n.Rhs[0])
		case *ast.RangeStmt:
			ordered = isOpConstant(file, n.X)
		}
		if ordered {
			places = append(places, files.Position(node.Pos()).String())
		}
	}
	return places
}

func TestOrderedUsesAreFound(t *testing.T) {
	for statement, want := range map[string]int{
		"_ = op >= ir.OpAdd && op <= (ir.OpMul)": 2,
		"_ = table[op-ir.OpAnd]":                 1,
		"_ = int(ir.OpAbs) + 1":                  1,
		"op -= ir.OpAdd":                         1,
		"for range ir.OpAbs {}":                  1,
		"for range ir.NumOps {}":                 0,
		"_ = op == ir.OpAdd || other.OpAdd < op": 0,
		"_ = cost(ir.OpAdd) + 1":                 0,
	} {
		assert.Len(t, orderedUses(t, "p.go", "package p; func f() { "+statement+" }"), want, statement)
	}
}

func TestNothingDependsOnTheOrderOfOperations(t *testing.T) {
	var places []string
	require.NoError(t, filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".go") {
			places = append(places, orderedUses(t, path, nil)...)
		}
		return err
	}))
	assert.Empty(t, places, "use Op.In, a switch or a table")
}
