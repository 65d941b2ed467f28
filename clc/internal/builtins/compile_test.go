package builtins_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/clc/internal/builtins"
	"github.com/weftcl/weft/internal/ir"
)

// writeCaller writes a function with the overload's signature that calls it.
func writeCaller(source *strings.Builder, name string, index int, o builtins.Overload) {
	var params, args []string
	for i, param := range o.Params {
		params = append(params, fmt.Sprintf("%s a%d", param, i))
		args = append(args, fmt.Sprintf("a%d", i))
	}
	statement := "return "
	if o.Result == "void" {
		statement = ""
	}
	fmt.Fprintf(source, "%s call_%s_%d(%s) { %s%s(%s); }\n",
		o.Result, name, index, strings.Join(params, ", "), statement, name, strings.Join(args, ", "))
}

func TestEveryOverloadCompilesAndVerifies(t *testing.T) {
	for names := range slices.Chunk(builtins.Names(), 32) {
		t.Run(names[0], func(t *testing.T) {
			var source strings.Builder
			source.WriteString("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n")
			callers := 0
			for _, name := range names {
				for i, o := range builtins.Overloads(name) {
					writeCaller(&source, name, i, o)
					callers++
				}
			}
			program, err := clc.Compile([]byte(source.String()), "-cl-std=CL3.0 -Werror", nil)
			require.NoError(t, err)
			require.GreaterOrEqual(t, len(program.Module().Funcs), callers)
			for _, f := range program.Module().Funcs {
				require.NotEmpty(t, f.Blocks, f.Name)
				require.NoError(t, ir.Verify(f), f.Name)
			}
		})
	}
}
