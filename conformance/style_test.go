package conformance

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
)

// maxLogicalOperators is the most && and || in one condition. A longer one must name its parts.
const maxLogicalOperators = 3

// TestTheCompilersConditionsArePlain holds two habits for which golangci-lint has no check.
func TestTheCompilersConditionsArePlain(t *testing.T) {
	files := token.NewFileSet()
	inspect := func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.IfStmt:
			assert.True(t, onlyDeclares(node.Init), "%s: a side effect in the header", files.Position(node.Pos()))
		case *ast.SwitchStmt:
			assert.True(t, onlyDeclares(node.Init), "%s: a side effect in the header", files.Position(node.Pos()))
		case *ast.BinaryExpr:
			return assert.LessOrEqual(t, logicalOperators(node), maxLogicalOperators, "%s: name the parts", files.Position(node.Pos()))
		}
		return true
	}
	for _, folder := range []string{"internal/ir", "internal/analysis", "internal/opt", "exec/internal/spmd", "exec/internal/codegen"} {
		require.NoError(t, filepath.WalkDir(filepath.Join("..", folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(files, path, nil, 0)
			if err == nil {
				ast.Inspect(file, inspect)
			}
			return err
		}))
	}
}

func onlyDeclares(statement ast.Stmt) bool {
	assignment, isAssignment := statement.(*ast.AssignStmt)
	return statement == nil || isAssignment && assignment.Tok == token.DEFINE
}

func logicalOperators(e ast.Expr) int {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return logicalOperators(e.X)
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return 1 + logicalOperators(e.X) + logicalOperators(e.Y)
		}
	}
	return 0
}
