//go:build linux && (amd64 || arm64)

package main

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
)

func isSPIRV(program []byte) bool { return bytes.HasPrefix(program, []byte("\x03\x02\x23\x07")) }

func compileToSPIRV(ctx context.Context, source, option, module string) error {
	bitcode := module + ".bc"
	for _, command := range [][]string{
		{"clang-15", option, "-fno-slp-vectorize", "-target", "spir64", "-Xclang", "-no-opaque-pointers", "-emit-llvm", "-c", "-o", bitcode, source},
		{"llvm-spirv-15", bitcode, "-o", module},
	} {
		if output, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %.300s", command[0], err, output)
		}
	}
	return nil
}
