package spirv

import (
	"slices"
	"strings"

	"github.com/weftcl/weft/internal/feature"
)

func moduleDeclarations() []rule[declaration] {
	noteMode := func(r *reader) { r.modes = append(r.modes, r.at) }
	return []rule[declaration]{
		{0, "Nop", ignore[*reader]},
		{2, "SourceContinued", ignore[*reader]},
		{3, "Source", ignore[*reader]},
		{4, "SourceExtension", ignore[*reader]},
		{5, "Name", (*reader).declareName},
		{6, "MemberName", ignore[*reader]},
		{7, "String", (*reader).declareString},
		{opLine, "Line", ignore[*reader]},
		{10, "Extension", func(r *reader) { r.requireNamed("extension", r.string(), feature.SPIRVExtensions) }},
		{11, "ExtInstImport", (*reader).importInstructions},
		{12, "ExtInst", (*reader).declareDebugInfo},
		{14, "MemoryModel", (*reader).declareMemoryModel},
		{15, "EntryPoint", func(r *reader) { r.entryPoints = append(r.entryPoints, r.at) }},
		{16, "ExecutionMode", noteMode},
		{17, "Capability", (*reader).declareCapability},
		{54, "Function", (*reader).declareFunction},
		{59, "Variable", (*reader).declareVariable},
		{opDecorate, "Decorate", (*reader).decorate},
		{72, "MemberDecorate", ignore[*reader]},
		{73, "DecorationGroup", func(r *reader) { r.define(r.entity(), decorationGroup{}) }},
		{74, "GroupDecorate", (*reader).decorateGroup},
		{75, "GroupMemberDecorate", ignore[*reader]},
		{317, "NoLine", ignore[*reader]},
		{330, "ModuleProcessed", ignore[*reader]},
		{331, "ExecutionModeId", noteMode},
		{332, "DecorateId", (*reader).decorate},
		{5632, "DecorateString", ignore[*reader]},
		{5633, "MemberDecorateString", ignore[*reader]},
	}
}

func (r *reader) readDeclarations() {
	for at := headerWords; at < len(r.words); at = r.after(r.at) {
		r.seek(at)
		declare := r.rules.declarations[r.opcode(at)]
		if declare == nil {
			r.failUnexpected("outside a function")
		}
		declare(r)
	}
	if !r.hasMemoryModel {
		r.failf("the module ends here, and has no OpMemoryModel")
	}
}

func (r *reader) declareCapability() {
	const matrix, shader = 0, 1
	number := r.word()
	i := slices.IndexFunc(feature.SPIRVCapabilities, func(c feature.SPIRVItem) bool { return c.Number == number })
	switch {
	case number == matrix || number == shader:
		r.failf("this is a shader, for Vulkan or OpenGL; OpenCL runs modules with the Kernel capability")
	case i < 0:
		r.failf("Weft does not offer the capability %d", number)
	}
	r.require("capability", feature.SPIRVCapabilities[i])
}

func (r *reader) requireNamed(what, name string, items []feature.SPIRVItem) {
	i := slices.IndexFunc(items, func(item feature.SPIRVItem) bool { return item.Name == name })
	if i < 0 {
		r.failf("Weft does not offer the %s %q", what, name)
	}
	r.require(what, items[i])
}

func (r *reader) require(what string, item feature.SPIRVItem) {
	if !item.Offered() {
		r.failf("the %s %s needs %s, which Weft does not offer", what, item.Name, item.Needs)
	}
}

func (r *reader) declareMemoryModel() {
	const physical32, physical64, openCL = 1, 2, 2
	switch addressing, memory := r.word(), r.word(); {
	case addressing == physical32:
		r.failf("the module has addresses of 32 bits, and Weft's have 64; compile it for spir64 or spirv64")
	case addressing != physical64 || memory != openCL:
		r.failf("the models must be Physical64 and OpenCL")
	}
	r.hasMemoryModel = true
}

func (r *reader) declareName() {
	e := r.entity()
	e.name = strings.ToValidUTF8(r.string(), "?")
}

// instructionSet is an extended instruction set. All but OpenCL.std only describe the program.
type instructionSet struct{ executes bool }

func (r *reader) importInstructions() {
	e, name := r.entity(), r.string()
	// SPIRV.debug is what older translators call the debug information.
	if !strings.HasPrefix(name, "NonSemantic.") && name != "SPIRV.debug" {
		r.requireNamed("instruction set", name, feature.SPIRVInstructionSets)
	}
	r.define(e, instructionSet{executes: name == "OpenCL.std"})
}

func (r *reader) declareDebugInfo() {
	r.word()
	r.word()
	if read[instructionSet](r, "an instruction set").executes {
		r.failUnexpected("outside a function")
	}
}
