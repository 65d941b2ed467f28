package builtins

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func signatures(overloads []Overload) []string {
	var all []string
	for _, o := range overloads {
		all = append(all, o.String())
	}
	return all
}

// expandEntry returns the overloads of name in a file of one function.
func expandEntry(file, name string) []Overload {
	var x index
	x.add(file)
	return x.functions[0].appendOverloads(nil, name)
}

func TestTemplatesCombineClauses(t *testing.T) {
	const file = `// First.
@for OP:SYMBOL in add:+ sub:-; T in char2 double
@for SPACE:REST in global:'' local:,~int~extra
$T.truth do_$OP($T.unsigned x, const $SPACE $T.scalar *p$REST) { return ${T.sign}x $SYMBOL $T.bits; }

// Next.
`
	overloads := expandEntry(file, "do_sub")
	assert.Equal(t, []string{
		"char2 do_sub(uchar2, const global char*)",
		"char2 do_sub(uchar2, const local char*, int)",
		"int do_sub(ulong, const global double*)",
		"int do_sub(ulong, const local double*, int)",
	}, signatures(overloads))
	assert.Equal(t, "char2 do_sub(uchar2 x, const global char *p) { return sx - 8; }\n", overloads[0].Definition())
	assert.Empty(t, expandEntry(file, "do_su"))
	assert.Empty(t, expandEntry(file, "do_subtract"))
}

func TestRulesDeriveVectorsAndHalves(t *testing.T) {
	const file = "@vectors\n@half\nfloat split(float x, int n, global float* rest) { return x; }\n"
	overloads := expandEntry(file, "split")
	require.Len(t, overloads, 12)
	assert.Equal(t, `float2 split(float2 a, int2 b, global float2* c) {
	float c0, c1;
	float2 result = (float2)(split(a.s0, b.s0, &c0), split(a.s1, b.s1, &c1));
	*c = (float2)(c0, c1);
	return result;
}
`, overloads[1].Definition())
	assert.Equal(t, `half2 split(half2 a, int2 b, global half2* c) {
	float2 wide_c;
	half2 result = __builtin_convertvector(split(__builtin_convertvector(a, float2), b, &wide_c), half2);
	*c = __builtin_convertvector(wide_c, half2);
	return result;
}
`, overloads[7].Definition())
}

func TestOverloadCountsFollowTheSpecification(t *testing.T) {
	for name, count := range map[string]int{
		"get_work_dim": 1, "abs": 8 * 6, "clamp": 11 * 11, "select": 11 * 6 * 2, "dot": 3*4 + 4, "shuffle2": 11 * 4 * 4,
		"vload3": 11 * 5, "vstorea_half3_rtn": 2 * 4, "convert_uchar4_sat_rte": 11, "convert_half16_rtp": 11,
		"convert_float_sat": 0, "vload5": 0, "get_": 0, "barr": 0, "main": 0,
	} {
		assert.Len(t, Overloads(name), count, name)
	}
}

func TestEveryOverloadIsDistinctAndWhole(t *testing.T) {
	for _, name := range allNames() {
		require.NotEmpty(t, Overloads(name), name)
		seen := map[string]bool{}
		for _, o := range Overloads(name) {
			params := strings.Join(o.Params, ", ")
			assert.False(t, seen[params], "%v is defined twice", o)
			seen[params] = true
			text := o.Definition()
			assert.True(t, strings.HasSuffix(text, "}\n") && strings.Count(text, "{") == strings.Count(text, "}"), text)
		}
	}
}

func TestNamesArePublic(t *testing.T) {
	assert.Subset(t, Names(), []string{"barrier", "convert_int4_sat_rtz", "atom_inc", "read_imageui"})
	assert.NotContains(t, Names(), "__weft_fetch")
}

func TestEveryFileIsEmbedded(t *testing.T) {
	paths, err := filepath.Glob("cl/*.cl")
	require.NoError(t, err)
	embedded := slices.Concat(coreFiles(), mathFiles())
	require.Len(t, embedded, len(paths))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.True(t, slices.Contains(embedded, string(text)), path)
	}
}

func BenchmarkIndex(b *testing.B) {
	for b.Loop() {
		var x index
		for _, file := range slices.Concat(coreFiles(), mathFiles()) {
			x.add(file)
		}
	}
}

func BenchmarkFirstLookup(b *testing.B) {
	for _, name := range []string{"unknown", "get_global_id", "clamp", "convert_uchar4_sat", "read_imagef"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				overloadsByName.Delete(name)
				Overloads(name)
			}
		})
	}
}
