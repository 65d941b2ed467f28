//go:build linux && (amd64 || arm64)

package codegen_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec/internal/codegen"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/pass"
)

func TestCodeIsRightWithoutAnOptionalPass(t *testing.T) {
	for _, p := range codegen.Passes() {
		if !p.Optional {
			continue
		}
		t.Run(p.Name, func(t *testing.T) {
			onEachISA(t, func(b *bench) {
				var dump strings.Builder
				b.instruments = &pass.Instruments{Verify: true, Skip: []string{p.Name}, Dump: []string{p.Name}, Output: &dump}
				b.checkRandomPrograms(12)
				assert.Empty(b, dump.String())
			})
		})
	}
}

func TestMachineIRHasATextForm(t *testing.T) {
	var dump strings.Builder
	instruments := &pass.Instruments{Dump: []string{"foldloads", "regalloc"}, Skip: []string{"induction"}, Output: &dump}
	_, err := codegen.Compile(parse(t, `
func @f(%0 ptr.global, %1 i64) {
b0:
  %x = load f32x4 %0
  jump -> b1
b1:
  %i = phi i64 b0: 0, b1: %next
  %sum = phi f32x4 b0: %x, b1: %more
  %p = ptradd ptr.global %0, %i [4]
  %y = load f32x4 %p
  %more = fadd f32x4 %sum, %y
  %next = add i64 %i, 4
  %again = ult bool %next, %1
  branch %again -> b1, b2
b2:
  store %0, %more
  return
}`), codegen.Options{Target: target.AVX2, Instruments: instruments})
	require.NoError(t, err)
	assert.Equal(t, `// after foldloads
func @f for avx2 {
  v17 = mov.8
b0:
  v1 = argument.8 7
  v2 = argument.8 6
  v3 = vmovups.16 [v1]
  jump -> b1
b1: // from b0, b2; loop b1
  v4 = phi v17, v9
  v5 = phi v3, v8
  v8 = vaddps.16 v5, [v1 + v4*4]
  v9 = add.8 v4, 4
  cmp.8 v9, v2
  branch 2 -> b2, b3
b2: // from b1; loop b1
  jump -> b1
b3: // from b1
  vmovups.16 [v1], v8
  return.8
}

// after regalloc
func @f for avx2 {
b0:
  v1:rdi = argument.8 7
  v2:rsi = argument.8 6
  v3:ymm0 = vmovups.16 [v1:rdi]
  v17:rax = mov.8
  jump -> b1
b1: // from b0, b2; loop b1
  v4 = phi v17, v9
  v5 = phi v3, v8
  v8:ymm0 = vaddps.16 v5:ymm0, [v1:rdi + v4:rax*4]
  v9:rax = add.8 v4:rax, 4
  cmp.8 v9:rax, v2:rsi
  branch 2 -> b2, b3
b2: // from b1; loop b1
  jump -> b1
b3: // from b1
  vmovups.16 [v1:rdi], v8:ymm0
  return.8
}

`, dump.String())
}
