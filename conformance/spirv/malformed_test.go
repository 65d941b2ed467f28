package spirv

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/internal/opt"
	"github.com/weftcl/weft/internal/pass"
	"github.com/weftcl/weft/internal/testenv"
)

const anyResult = "; %r = OpUndef %long"

// doubling declares %c, a constant of 2^n ints, in a few words.
func doubling(n int, leaf string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%%t0 = OpTypeStruct %%int; %%c0 = OpConstantComposite %%t0 %s", leaf)
	for i := range n {
		fmt.Fprintf(&b, "; %%t%d = OpTypeArray %%t%d %%2; %%c%[1]d = OpConstantComposite %%t%[1]d %%c%[2]d %%c%[2]d", i+1, i)
	}
	return b.String() + fmt.Sprintf("; %%p = OpTypePointer UniformConstant %%t%d; %%c = OpVariable %%p UniformConstant %%c%[1]d", n)
}

func TestMalformedModules(t *testing.T) {
	for want, p := range map[string]pieces{
		`OpCapability at offset 0x54: this is a shader`:                              {capabilities: "OpCapability Shader"},
		`OpCapability at offset 0x54: .* the capability 15`:                          {capabilities: "OpCapability ImageMipmap"},
		`OpExtension .* does not offer the extension "SPV_X"`:                        {capabilities: `OpExtension "SPV_X"`},
		`OpMemoryModel .* compile it for spir64`:                                     {annotations: "OpMemoryModel Physical32 OpenCL"},
		`OpEntryPoint .* "run" is empty or taken`:                                    {annotations: `OpEntryPoint Kernel %kernel "run"`},
		`OpExecutionMode .* 0 is not a size`:                                         {annotations: "OpExecutionMode %kernel LocalSize 0 1 1"},
		`OpExecutionModeId .* 0 is not a size`:                                       {annotations: "OpExecutionModeId %kernel SubgroupsPerWorkgroupId %0"},
		`OpDecorate .* 3 is not an alignment`:                                        {annotations: "OpDecorate %a Alignment 3", body: "%a = OpVariable %private_int Function"},
		`OpTypeInt .* no such type of 24 bits`:                                       {declarations: "%t = OpTypeInt 24 0"},
		`OpTypeVector .* 2, 3, 4, 8 or 16`:                                           {declarations: "%t = OpTypeVector %int 5"},
		`OpTypeStruct .* used before it is defined`:                                  {declarations: "%t = OpTypeStruct %t"},
		`OpTypeArray .* too large`:                                                   {declarations: "%t = OpTypeArray %int %minus7; %u = OpTypeArray %t %minus7"},
		`OpTypeArray .* nest more than 256`:                                          {declarations: nested(300)},
		`OpVariable .* exceeds the limit of 256 MiB`:                                 {declarations: doubling(30, "%1")},
		`OpVariable .* more data than the limit`:                                     {declarations: doubling(25, "%1")},
		`OpConstantComposite .* has 2 parts, not 1`:                                  {declarations: "%c = OpConstantComposite %pair %1"},
		`OpIAdd .* cannot stand outside a function`:                                  {declarations: "%c = OpIAdd %int %1 %1"},
		`OpSpecConstantOp .* address of .* is not known`:                             {declarations: table + "%c = OpSpecConstantOp %int ConvertPtrToU %table"},
		`opcode 252 .* not one that`:                                                 {body: "OpKill"},
		`OpIAdd at offset 0x[0-9a-f]+ \(kernel.cl:7:2\): found the type float where`: {body: "OpLine %file 7 2; %x = OpIAdd %int %1 %f2"},
		`OpIAdd .* is not a value`:                                                   {body: "%x = OpIAdd %int %1 %int"},
		`OpCompositeExtract .* has no part 2`:                                        {body: "%x = OpCompositeExtract %int %v1_2 2"},
		`OpAccessChain .* cannot have the type private int\*`:                        {declarations: table, body: "%x = OpAccessChain %private_int %table %0"},
		`OpExtInst .* wrong types: no matching function for the call to 'sin'`:       {body: "%y = OpExtInst %float %std cos %f2; %x = OpExtInst %int2 %std sin %v1_2"},
		`OpLabel .* does not end in a branch`:                                        {body: "%next = OpLabel"},
		`OpPhi .* no value for one of the ways`:                                      {body: "OpBranch %next; %next = OpLabel; %x = OpPhi %int %1 %next"},
		`OpFunction .* does not dominate its use`: {body: `OpBranchConditional %true %a %b; %a = OpLabel; %x = OpIAdd %int %1 %1
			OpBranch %b; %b = OpLabel; %y = OpIAdd %int %x %x`},
		`does not allow recursion`: {body: "%x = OpFunctionCall %void %kernel %out"},
	} {
		p.body += anyResult
		_, err := p.parse(t).Build("")
		if assert.Error(t, err, want) {
			assert.Regexp(t, want, err.Error())
		}
	}
}

// nested declares types n deep.
func nested(n int) string {
	types := "%t0 = OpTypeStruct"
	for i := range n {
		types += fmt.Sprintf("; %%t%d = OpTypeArray %%t%d %%1", i+1, i)
	}
	return types
}

func TestWhatIsNoModule(t *testing.T) {
	good := pieces{body: anyResult}.assemble(t)
	withWord := func(i int, word uint32) []byte {
		changed := bytes.Clone(good)
		binary.LittleEndian.PutUint32(changed[4*i:], word)
		return changed
	}
	for want, data := range map[string][]byte{
		"this is not SPIR-V":                          []byte("kernel void k() {}"),
		"spirv-as makes":                              []byte("; SPIR-V\nOpCapability Kernel\n"),
		"llvm-spirv makes":                            []byte("BC\xc0\xde"),
		"cut short at offset 0x1b":                    good[:27],
		"cut short in the instruction at offset 0x14": good[:24],
		"at offset 0x14 has a length of 0":            withWord(5, 17),
		"the module is SPIR-V 1.9":                    withWord(1, 0x10900),
	} {
		_, err := clc.ParseSPIRV(data)
		assert.ErrorIs(t, err, clc.ErrSPIRV)
		assert.ErrorContains(t, err, want)
	}
}

func TestEitherByteOrder(t *testing.T) {
	data := pieces{body: "%r = OpSConvert %long %minus7"}.assemble(t)
	for word := range slices.Chunk(data, 4) {
		slices.Reverse(word)
	}
	module, err := clc.ParseSPIRV(data)
	require.NoError(t, err)
	assert.EqualValues(t, -7, result(t, build(t, module)))
}

var tries = flag.Int("tries", 30, "how many sets of random operands to give each opcode")

// TestRandomOperands reaches the rules that a fuzzer, which must guess opcodes and IDs, takes long to find.
func TestRandomOperands(t *testing.T) {
	declarations := table + `%image = OpTypeImage %void 2D 0 0 0 0 Unknown ReadWrite; %sampler = OpTypeSampler; %event = OpTypeDeviceEvent
		%sampled = OpTypeSampledImage %image; %pipe = OpTypePipe ReadOnly; %opaque = OpTypeOpaque "x"; %vague = OpTypePointer Generic %opaque`
	for _, name := range strings.Fields("char long half bool2 char4 float2 float8 nest private_int image sampler event pipe vague") {
		declarations += fmt.Sprintf("; %%some_%s = OpUndef %%%[1]s", name)
	}
	data := pieces{declarations: declarations, body: anyResult}.assemble(t)
	words := make([]uint32, len(data)/4)
	_, err := binary.Decode(data, binary.LittleEndian, words)
	require.NoError(t, err)
	var types, values []uint32
	for at := 5; at < len(words); at += int(words[at] >> 16) {
		if opcode := uint16(words[at]); opcode >= 19 && opcode <= 38 {
			types = append(types, words[at+1])
		} else if opcode == 1 || opcode == 11 || opcode >= 41 && opcode <= 59 && words[at]>>16 > 2 {
			values = append(values, words[at+min(2, int(words[at]>>16)-1)])
		}
	}
	random, fresh := rand.New(rand.NewPCG(1, 2)), words[3]
	words[3]++
	const lastOpcode, endOfBlock = 403, 5 // OpStore, OpReturn and OpFunctionEnd take five words
	for n := range lastOpcode * *tries {
		instruction := []uint32{0}
		if random.IntN(4) > 0 {
			instruction = append(instruction, types[random.IntN(len(types))], fresh)
		}
		for range random.IntN(6) {
			choices := []uint32{random.Uint32N(4), instruction[len(instruction)-1], values[random.IntN(len(values))]}
			instruction = append(instruction, choices[min(random.IntN(5), 2)])
		}
		instruction[0] = uint32(len(instruction)<<16 | n%lastOpcode + 1)
		module, err := binary.Append(nil, binary.LittleEndian, slices.Insert(slices.Clone(words), len(words)-endOfBlock, instruction...))
		require.NoError(t, err)
		buildsOrIsRefused(t, module)
	}
}

func FuzzTranslate(f *testing.F) {
	for _, c := range instructionCases {
		f.Add(c.assemble(f))
	}
	f.Add(specialized.assemble(f))
	f.Add(testenv.CompileToSPIRV(f, "testdata/arguments.cl"))
	f.Fuzz(buildsOrIsRefused)
}

// buildsOrIsRefused lets whatever builds go through the optimizer, which verifies it.
func buildsOrIsRefused(t *testing.T, data []byte) {
	module, err := clc.ParseSPIRV(data)
	if err != nil {
		return
	}
	program, err := module.Build("")
	if err != nil {
		require.NotContains(t, err.Error(), "internal compiler error")
		require.NotContains(t, err.Error(), "wrong types, Aux or Sym", "a rule should have checked its operands")
		return
	}
	for _, kernel := range program.Module().Kernels() {
		opt.Kernel(kernel, opt.Launch{}, &pass.Instruments{Verify: true})
	}
}
