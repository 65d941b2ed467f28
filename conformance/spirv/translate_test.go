// Package spirv tests the SPIR-V reader from assembly, on what clang never writes.
package spirv

import (
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/testenv"
)

// pieces fill testdata/frame.spvasm. A semicolon separates instructions.
type pieces struct{ capabilities, annotations, declarations, body string }

func (p pieces) assemble(t testing.TB) []byte {
	t.Helper()
	frame, err := os.ReadFile("testdata/frame.spvasm")
	require.NoError(t, err)
	lines := func(s string) string { return strings.ReplaceAll(s, ";", "\n") }
	return testenv.AssembleSPIRV(t, strings.NewReplacer("; CAPABILITIES", lines(p.capabilities), "; ANNOTATIONS", lines(p.annotations),
		"; DECLARATIONS", lines(p.declarations), "; BODY", lines(p.body)).Replace(string(frame)))
}

func (p pieces) parse(t testing.TB) *clc.SPIRV {
	t.Helper()
	module, err := clc.ParseSPIRV(p.assemble(t))
	require.NoError(t, err)
	return module
}

func build(t testing.TB, module *clc.SPIRV) *clc.Program {
	t.Helper()
	program, err := module.Build("")
	require.NoError(t, err)
	return program
}

// result returns what the kernel of the frame stores, on which the engines must agree.
func result(t testing.TB, program *clc.Program) int64 {
	t.Helper()
	interpreted, compiled := []int64{0}, []int64{0}
	launch := kerneltest.Launch{Module: program.Module(), Global: []uint64{1}}
	launch.Run(t, interpreted)
	_, err := launch.Try(kerneltest.Mode{Engine: exec.JIT}, compiled)
	require.NoError(t, err)
	require.Equal(t, interpreted, compiled)
	return compiled[0]
}

// These end a body that has computed %x.
const (
	fromInt   = "; %r = OpSConvert %long %x"
	fromInt2  = "; %r = OpBitcast %long %x"
	fromFloat = "; %r = OpConvertFToS %long %x"
	fromBool  = "; %y = OpSelect %int %x %1 %0; %r = OpSConvert %long %y"
	fromPair  = "; %lo = OpCompositeExtract %int %x 0; %hi = OpCompositeExtract %int %x 1; %y = OpCompositeConstruct %int2 %lo %hi; %r = OpBitcast %long %y"
)

func halves(low, high int32) int64 { return int64(high)<<32 | int64(uint32(low)) }

const (
	bitsAndDots = `OpCapability BitInstructions; OpCapability DotProduct; OpCapability DotProductInput4x8BitPacked
		OpCapability DotProductInput4x8Bit; OpExtension "SPV_KHR_bit_instructions"; OpExtension "SPV_KHR_integer_dot_product"`
	table = "%data = OpConstantComposite %ints %7 %3 %2; %table = OpVariable %constant_ints UniformConstant %data; "
)

// instructionCases are what clang does not make, and so conformance/spirv_test.go cannot reach.
var instructionCases = map[string]struct {
	pieces
	want int64
}{
	"SMod":       {pieces{body: "%x = OpSMod %int %minus7 %3" + fromInt}, 2},
	"exact SMod": {pieces{body: "%x = OpSMod %int %7 %minus7" + fromInt}, 0},
	"FMod":       {pieces{declarations: "%f3 = OpConstant %float 3", body: "%x = OpFMod %float %fminus7 %f3" + fromFloat}, 2},
	"FRem":       {pieces{body: "%x = OpFRem %float %fminus7 %f2" + fromFloat}, -1},
	"carry":      {pieces{body: "%x = OpIAddCarry %pair %minus7 %7" + fromPair}, halves(0, 1)},
	"borrow":     {pieces{body: "%x = OpISubBorrow %pair %3 %7" + fromPair}, halves(-4, 1)},
	"wide":       {pieces{body: "%x = OpUMulExtended %pair %minus7 %3" + fromPair}, halves(-21, 2)},
	"signed":     {pieces{body: "%x = OpSMulExtended %pair %minus7 %3" + fromPair}, -21},
	"long dot": {pieces{body: `%v = OpCompositeConstruct %float2 %f2 %fminus7; %w = OpCompositeConstruct %float8 %v %v %v %v
		%x = OpDot %float %w %w` + fromFloat}, 4 * 53},
	"unordered equal":   {pieces{body: "%x = OpFUnordEqual %bool %nan %f2" + fromBool}, 1},
	"ordered not equal": {pieces{body: "%x = OpFOrdNotEqual %bool %nan %f2" + fromBool}, 0},
	"vector of truth": {pieces{declarations: "%mask = OpConstantComposite %bool2 %true %false", body: `%a = OpLogicalNot %bool2 %mask
		%b = OpCompositeExtract %bool %a 1; %c = OpCompositeInsert %bool2 %b %a 0; %d = OpLogicalEqual %bool2 %c %mask
		%x = OpSelect %int2 %d %v1_2 %v3_7` + fromInt2}, halves(1, 7)},
	"shuffle": {pieces{body: "%x = OpVectorShuffle %int2 %v1_2 %v3_7 3 0" + fromInt2}, halves(7, 1)},
	"nested parts": {pieces{declarations: "%none = OpConstantNull %nest", body: `%a = OpCompositeInsert %nest %7 %none 1 1
		%b = OpCompositeInsert %nest %3 %a 2 2; %c = OpCompositeInsert %nest %true %b 3; %row = OpCompositeExtract %ints %c 2
		%p = OpCompositeExtract %int %row 2; %q = OpCompositeExtract %int %c 1 1; %flag = OpCompositeExtract %bool %c 3
		%old = OpCompositeExtract %int %a 2 2; %s = OpSelect %int %flag %q %0; %t = OpIAdd %int %p %old
		%x = OpCompositeConstruct %int2 %t %s` + fromInt2}, halves(3, 7)},
	"phis that swap structs": {pieces{declarations: "%other = OpConstantComposite %pair %3 %7", body: `OpBranch %loop
		%loop = OpLabel; %x = OpPhi %pair %pair1_2 %entry %z %loop; %z = OpPhi %pair %other %entry %x %loop
		%i = OpPhi %int %0 %entry %next %loop; %next = OpIAdd %int %i %1; %more = OpULessThan %bool %i %3
		OpBranchConditional %more %loop %end; %end = OpLabel` + fromPair}, halves(3, 7)},
	"struct through a call": {pieces{declarations: `%swaps = OpTypeFunction %pair %pair; %swap = OpFunction %pair None %swaps
		%p = OpFunctionParameter %pair; %start = OpLabel; %a = OpCompositeExtract %int %p 0; %b = OpCompositeExtract %int %p 1
		%q = OpCompositeConstruct %pair %b %a; OpReturnValue %q; OpFunctionEnd`,
		body: "%x = OpFunctionCall %pair %swap %pair1_2" + fromPair}, halves(2, 1)},
	"cases that share a phi": {pieces{body: `OpSwitch %3 %other 1 %end 3 %end 5 %other 8 %end 9 %end 4294967295 %end
		%other = OpLabel; OpBranch %end; %end = OpLabel; %x = OpPhi %int %7 %entry %2 %other` + fromInt}, 7},
	"blocks out of order": {pieces{body: `OpBranch %first; %second = OpLabel; %x = OpIAdd %int %a %1; OpBranch %end
		%first = OpLabel; %a = OpIAdd %int %1 %2; OpBranchConditional %true %second %second; %end = OpLabel` + fromInt}, 4},
	"copy of unknown size": {pieces{declarations: table + "%zeros = OpConstantNull %ints", body: `%a = OpVariable %private_ints Function %zeros
		%size = OpIAdd %int %7 %1; OpCopyMemorySized %a %table %size; %all = OpLoad %ints %a; %p = OpCompositeExtract %int %all 1
		%q = OpCompositeExtract %int %all 2; %x = OpCompositeConstruct %int2 %p %q` + fromInt2}, halves(3, 0)},
	"pointer difference": {pieces{declarations: table, body: `%p = OpAccessChain %constant_int %table %2
		%q = OpAccessChain %constant_int %table %0; %x = OpPtrDiff %int %q %p` + fromInt}, -2},
	"computed constants": {pieces{declarations: `%a = OpSpecConstantOp %int2 IMul %v1_2 %v3_7; %b = OpSpecConstantOp %bool2 SLessThan %a %v3_7
		%c = OpSpecConstantOp %bool2 LogicalNot %b; %d = OpSpecConstantOp %int2 Select %c %a %v1_2; %e = OpSpecConstantOp %int SMod %minus7 %3
		%f = OpSpecConstantOp %int2 CompositeInsert %e %d 0; %x = OpSpecConstantOp %int2 VectorShuffle %f %f 1 2
		%r = OpSpecConstantOp %long Bitcast %x`}, halves(14, 2)},
	"computed address": {pieces{declarations: table + `%p = OpSpecConstantOp %constant_int InBoundsPtrAccessChain %table %0 %1
		%holder = OpTypePointer UniformConstant %constant_int; %cell = OpVariable %holder UniformConstant %p`,
		body: "%q = OpLoad %constant_int %cell; %x = OpLoad %int %q" + fromInt}, 3},
	"rounding by a group": {pieces{annotations: "OpDecorate %group FPRoundingMode RTN; %group = OpDecorationGroup; OpGroupDecorate %group %r",
		body: "%x = OpFDiv %float %fminus7 %f2" + fromFloat}, -4},
	"bit fields": {pieces{capabilities: bitsAndDots, body: `%a = OpBitFieldInsert %int %1 %minus7 %3 %7; %b = OpBitFieldSExtract %int %a %3 %7
		%c = OpBitFieldUExtract %int %a %3 %7; %d = OpBitReverse %int %c; %x = OpCompositeConstruct %int2 %b %d` + fromInt2}, halves(-7, -0x62000000)},
	"signed dot":   {pieces{capabilities: bitsAndDots, body: "%r = OpSDot %long %minus7 %3 PackedVectorFormat4x8Bit"}, -21},
	"unsigned dot": {pieces{capabilities: bitsAndDots, body: "%v = OpBitcast %char4 %minus7; %r = OpUDot %long %v %v"}, 249*249 + 3*255*255},
	"saturating dot": {pieces{capabilities: bitsAndDots, declarations: "%least = OpConstant %int 0x80000001",
		body: "%x = OpSUDotAccSat %int %minus7 %3 %least PackedVectorFormat4x8Bit" + fromInt}, math.MinInt32},
}

func TestInstructions(t *testing.T) {
	for name, c := range instructionCases {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, result(t, build(t, c.parse(t)))) })
	}
}

// specialized sizes an array by one constant, and chooses by another.
var specialized = pieces{
	annotations: "OpDecorate %length SpecId 4; OpDecorate %doubles SpecId 9; OpDecorate %base SpecId 1",
	declarations: `%length = OpSpecConstant %int 2; %doubles = OpSpecConstantFalse %bool; %base = OpSpecConstant %long 100
		%factor = OpSpecConstantOp %int Select %doubles %2 %1; %total = OpSpecConstantOp %int IMul %length %factor
		%array = OpTypeArray %char %total; %pointer = OpTypePointer Function %array`,
	body: "%a = OpVariable %pointer Function; %size = OpSizeOf %long %a; %r = OpIAdd %long %size %base",
}

func TestSpecializationConstants(t *testing.T) {
	original := specialized.parse(t)
	module := original
	for id, value := range map[uint32][]byte{4: {5, 0, 0, 0}, 9: {1}, 1: {0, 0, 0, 0, 1, 0, 0, 0}} {
		var err error
		module, err = module.Specialize(id, value)
		require.NoError(t, err)
	}
	assert.EqualValues(t, 102, result(t, build(t, original)))
	loaded, err := clc.Load(build(t, module).Binary())
	require.NoError(t, err)
	assert.EqualValues(t, int64(1<<32+10), result(t, loaded))

	_, err = module.Specialize(5, []byte{0})
	assert.ErrorIs(t, err, clc.ErrSpecID)
	_, err = module.Specialize(4, []byte{0})
	assert.ErrorContains(t, err, "has a size of 4, not 1")
}

func TestLinksWithSource(t *testing.T) {
	compile := func(p pieces) *clc.Program {
		object, err := p.parse(t).Compile("")
		require.NoError(t, err)
		return object
	}
	caller := compile(pieces{
		annotations:  `OpDecorate %swap LinkageAttributes "swap" Import`,
		declarations: "%swaps = OpTypeFunction %pair %pair; %swap = OpFunction %pair None %swaps; %p = OpFunctionParameter %pair; OpFunctionEnd",
		body:         "%x = OpFunctionCall %pair %swap %pair1_2" + fromPair,
	})
	callee, err := clc.Compile([]byte("struct s { int a, b; }; struct s swap(struct s p) { return (struct s){p.b, p.a}; }"), "", nil)
	require.NoError(t, err)
	program, err := clc.Link("", caller, callee)
	require.NoError(t, err)
	loaded, err := clc.Load(program.Binary())
	require.NoError(t, err)
	assert.Equal(t, halves(2, 1), result(t, loaded))

	_, err = clc.Link("", caller)
	assert.ErrorContains(t, err, "'swap' is used but never defined")
}

func TestFaultsHaveLinesAndNames(t *testing.T) {
	program := build(t, pieces{
		annotations: `OpName %a "scores"`,
		body: `%a = OpVariable %private_ints Function; OpLine %file 3 40; %p = OpAccessChain %private_int %a %7
			OpLine %file 12 5; OpStore %p %1; OpLine %file 4000000000 1` + anyResult,
	}.parse(t))
	_, err := kerneltest.Launch{Module: program.Module(), Global: []uint64{1}}.Try(kerneltest.Reference, []int64{0})
	assert.ErrorContains(t, err, "kernel.cl:12:5")
	assert.ErrorContains(t, err, "scores")
}

func TestKernelArguments(t *testing.T) {
	module, err := clc.ParseSPIRV(testenv.CompileToSPIRV(t, "testdata/arguments.cl", "-fno-discard-value-names"))
	require.NoError(t, err)
	kernel := build(t, module).Module().Kernels()[0].Kernel
	assert.Equal(t, [3]int{4, 2, 1}, kernel.RequiredLocalSize)
	signless := &ir.Layout{Scalar: "int", Size: 4, Align: 4, Len: 1, Signless: true}
	doubles := &ir.Layout{Scalar: "double", Size: 16, Align: 16, Len: 2}
	assert.Equal(t, []ir.Arg{
		{Name: "in", TypeName: "double2*", Kind: ir.ArgBuffer, Space: ir.SpaceGlobal, Const: true, Restrict: true, Layout: doubles},
		{Name: "tile", TypeName: "int*", Kind: ir.ArgLocal, Space: ir.SpaceLocal, Volatile: true, Layout: signless},
		{Name: "count", TypeName: "uint", Layout: &ir.Layout{Scalar: "uint", Size: 4, Align: 4, Len: 1}},
		{Name: "where", TypeName: "place", Kind: ir.ArgAggregate, Layout: &ir.Layout{Size: 32, Align: 16, Nameless: true, Fields: []ir.Field{
			{Name: "member0", Layout: signless}, {Name: "member1", Offset: 16, Layout: doubles},
		}}},
		{Name: "volume", TypeName: "image3d_t", Kind: ir.ArgImage, Space: ir.SpaceGlobal, Access: ir.AccessReadOnly, Image: ir.Image3D},
		{Name: "sampler", TypeName: "sampler_t", Kind: ir.ArgSampler},
	}, kernel.Args)
}

func TestOneFunctionAsTwoKernels(t *testing.T) {
	module := build(t, pieces{annotations: `OpEntryPoint Kernel %kernel "again"`, body: "%r = OpSConvert %long %7"}.parse(t)).Module()
	for _, name := range []string{"run", "again"} {
		out := []int64{0}
		kerneltest.Launch{Module: module, Kernel: name, Global: []uint64{1}}.Run(t, out)
		assert.EqualValues(t, 7, out[0])
	}
}

func TestInitializerRunsOnce(t *testing.T) {
	program := build(t, pieces{
		annotations: `OpEntryPoint Kernel %construct "construct"; OpExecutionMode %construct Initializer`,
		declarations: `%five = OpConstant %long 5; %object = OpVariable %global_long CrossWorkgroup %five; %plain = OpTypeFunction %void
			%construct = OpFunction %void None %plain; %start = OpLabel; %old = OpLoad %long %object; %new = OpIMul %long %old %old
			OpStore %object %new; OpReturn; OpFunctionEnd`,
		body: "%r = OpLoad %long %object",
	}.parse(t))
	require.Len(t, program.Module().Kernels(), 1)
	executor := exec.New(exec.Config{})
	defer executor.Close()
	loaded := executor.Load(program.Module())
	defer loaded.Close()
	for range 2 {
		out := make([]byte, 8)
		launch := exec.Launch{Dims: 1, Global: [3]uint64{1}, Args: []exec.Arg{exec.BufferArg(exec.Borrow(out))}}
		require.NoError(t, loaded.Kernel("run").Run(t.Context(), &launch))
		assert.EqualValues(t, 25, out[0])
	}
}
