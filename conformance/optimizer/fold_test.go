package optimizer

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
)

func build(t testing.TB, source string) *ir.Module {
	t.Helper()
	program, err := clc.Build([]byte(source), "-w")
	require.NoError(t, err)
	return program.Module()
}

// expression spells v as nested operations on the kernel's parameters.
func expression(f *ir.Func, v *ir.Value) string {
	switch {
	case v.Op == ir.OpParam:
		return f.Kernel.Args[v.Aux].Name
	case v.Op.Is(ir.Floating):
		return v.String()[strings.Index(v.String(), ":")+1:]
	case len(v.Args) == 0:
		return v.Op.String()
	}
	var args []string
	for _, arg := range v.Args {
		args = append(args, expression(f, arg))
	}
	return v.Op.String() + "(" + strings.Join(args, " ") + ")"
}

// folded returns what is left of an expression in OpenCL C.
func folded(t *testing.T, source string, launch opt.Launch) string {
	f := opt.Kernel(build(t, `
		constant int table[] = {10, 20, 30};
		constant int *constant entry = &table[1];
		#define RESULT (`+source+`)
		kernel void k(global void *out, global int *p, global uchar *b, int i, int j, uint u, uint n, long l, float f, float g, float4 v) {
			*(global typeof(RESULT) *)out = RESULT;
		}`).Kernels()[0], launch, verifying)

	require.Len(t, f.Blocks, 1)
	values := f.Entry().Values
	return expression(f, values[len(values)-2].Args[1])
}

func TestFolding(t *testing.T) {
	for source, want := range map[string]string{
		"(i + 3) + 4 - 7":                       "i",
		"i + j - i":                             "j",
		"u + 5 + n + 6":                         "add(add(u 11) n)",
		"i * 8":                                 "shl(i 3)",
		"u / 16 + u % 16":                       "add(lshr(u 4) and(u 15))",
		"u / 10":                                "lshr(umulhi(u 0xcccccccd) 3)",
		"(u & 255) / 3":                         "lshr(mul(and(u 255) 171) 9)",
		"i % 2 == 0":                            "zext(eq(and(i 1) 0))",
		"u / n + u % n":                         "add(udiv(u n) sub(u mul(udiv(u n) umax(n 1))))",
		"u << 7 | u >> 25":                      "rotl(u 7)",
		"u << n | u >> (32 - n)":                "rotl(u n)",
		"(u << n) + (u >> (32 - n))":            "add(shl(u n) lshr(u sub(32 n)))",
		"u << 8 >> 8":                           "and(u 0xffffff)",
		"(u << 8 | (n & 255)) & 255":            "and(n 255)",
		"((u & 7) + n * 8) % 8":                 "and(u 7)",
		"((u & 7) + n * 8) / 16":                "lshr(shl(n 3) 4)",
		"((u & 15) + n * 8) / 16":               "lshr(add(and(u 15) shl(n 3)) 4)",
		"i < j ? i : j":                         "smin(i j)",
		"u >= 5 ? u : 5":                        "umax(u 5)",
		"i < 0 ? -i : i":                        "abs(i)",
		"f < g ? f : g":                         "fmin(f g)",
		"f <= g ? f : g":                        "select(fle(f g) f g)",
		"f < g ? 0 : 1":                         "zext(xor(flt(f g) true))",
		"i <= 9":                                "zext(slt(i 10))",
		"!(i < j)":                              "zext(sle(j i))",
		"i > 0 && j > 0":                        "zext(and(slt(0 i) slt(0 j)))",
		"(i < j) == (u < n)":                    "zext(xor(slt(i j) ule(n u)))",
		"(long)i < (long)j":                     "zext(slt(i j))",
		"(int)((long)i * j + 1)":                "add(mul(i j) 1)",
		"(int)(l * l)":                          "trunc(mul(l l))",
		"f * 1.0f - 0.0f":                       "f",
		"f + 0.0f":                              "fadd(f 0)",
		"f / 4":                                 "fmul(f 0.25)",
		"f / 3":                                 "fdiv(f 3)",
		"(float)(f * 0.5)":                      "fmul(f 0.5)",
		"(float)(f * 0.1)":                      "fnarrow(fmul(fext(f) 0.1))",
		"((float4)(f, g, v.xy)).y":              "g",
		"v.wzyx.wzyx":                           "v",
		"(float4)(v.lo, v.hi)":                  "v",
		"as_uchar4(0x01020304).y":               "3",
		"((int4)(1, 2, 3, 4) * 2).z":            "6",
		"table[2] + *entry":                     "50",
		"get_local_size(0) + get_local_id(1)":   "8",
		"get_local_id(0) < get_local_size(0)":   "1",
		"get_global_offset(2)":                  "0",
		"(int)get_global_id(0) / 4":             "lshr(globalid 2)",
		"get_global_id(0) < i":                  "zext(ult(globalid i))",
		"(float)get_global_id(0)":               "sitof(globalid)",
		"p[get_global_id(1) * i + u]":           "load(ptradd(p add(mul(globalid i) u)))",
		"p[u + 1]":                              "load(ptradd(ptradd(p u) 4))",
		"(p + 2)[(i + 1) * 3 + j]":              "load(ptradd(ptradd(p add(mul(i 3) j)) 20))",
		"b[i - 1]":                              "load(ptradd(ptradd(b i) -1))",
		"b[u + 1]":                              "load(ptradd(ptradd(b u) 1))",
		"p[l]":                                  "load(ptradd(p l))",
		"({ p[i] = j; p[i + 1] = 0; p[i]; })":   "j",
		"({ p[i] = 1; p[j] = 0; p[i]; })":       "load(ptradd(p i))",
		"({ p[i] = j; b[j] = 0; p[i] + 0.f; })": "sitof(j)",
	} {
		t.Run(source, func(t *testing.T) { assert.Equal(t, want, folded(t, source, fullKnowledge)) })
	}
}

func TestNothingIsAssumedOfAnUnknownLaunch(t *testing.T) {
	for source, want := range map[string]string{
		"(int)get_global_id(0)":           "trunc(globalid)",
		"get_local_size(0)":               "sext(localsize)",
		"get_global_offset(0)":            "globaloffset",
		"p[u + 1]":                        "load(ptradd(p zext(add(u 1))))",
		"p[i + 1]":                        "load(ptradd(p add(i 1)))",
		"({ p[i] = j; b[j] = 0; p[i]; })": "load(ptradd(p i))",
	} {
		t.Run(source, func(t *testing.T) { assert.Equal(t, want, folded(t, source, opt.Launch{})) })
	}
}
