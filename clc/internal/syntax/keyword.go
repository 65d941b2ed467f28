package syntax

import "github.com/weftcl/weft/clc/internal/token"

// The keywords. Those that may begin a declaration come first, and those that may begin a type first of all.
const (
	kwVoid = token.FirstKeyword + iota
	kwBool
	kwChar
	kwShort
	kwInt
	kwLong
	kwHalf
	kwFloat
	kwDouble
	kwSigned
	kwUnsigned
	kwStruct
	kwUnion
	kwEnum
	kwAutoType
	kwTypeofUnqualified
	kwTypeof
	kwConst
	kwVolatile
	kwRestrict
	kwPrivate
	kwGlobal
	kwConstant
	kwLocal
	kwGeneric
	kwReadOnly
	kwWriteOnly
	kwReadWrite
	kwNullability
	kwAttribute

	kwTypedef
	kwExtern
	kwStatic
	kwNoEffect
	kwInline
	kwKernel
	kwAlignas
	kwStaticAssert

	kwIf
	kwElse
	kwSwitch
	kwCase
	kwDefault
	kwFor
	kwWhile
	kwDo
	kwGoto
	kwBreak
	kwContinue
	kwReturn
	kwAsm
	kwLabel
	kwExtension
	kwSelection

	// These reach the tree.
	Sizeof
	Alignof
	VecStep
	True
	False
)

var keywords = [...]struct {
	name string
	kind token.Kind
}{
	{"void", kwVoid}, {"bool", kwBool}, {"_Bool", kwBool}, {"char", kwChar}, {"short", kwShort}, {"int", kwInt},
	{"long", kwLong}, {"half", kwHalf}, {"float", kwFloat}, {"double", kwDouble},
	{"signed", kwSigned}, {"__signed", kwSigned}, {"__signed__", kwSigned}, {"unsigned", kwUnsigned},
	{"struct", kwStruct}, {"union", kwUnion}, {"enum", kwEnum},
	{"typeof", kwTypeof}, {"__typeof", kwTypeof}, {"__typeof__", kwTypeof},
	{"__typeof_unqual", kwTypeofUnqualified}, {"__typeof_unqual__", kwTypeofUnqualified}, {"__auto_type", kwAutoType},
	{"_Nonnull", kwNullability}, {"_Nullable", kwNullability}, {"_Null_unspecified", kwNullability},
	{"const", kwConst}, {"__const", kwConst}, {"__const__", kwConst},
	{"volatile", kwVolatile}, {"__volatile", kwVolatile}, {"__volatile__", kwVolatile},
	{"restrict", kwRestrict}, {"__restrict", kwRestrict}, {"__restrict__", kwRestrict},
	{"private", kwPrivate}, {"__private", kwPrivate}, {"global", kwGlobal}, {"__global", kwGlobal},
	{"constant", kwConstant}, {"__constant", kwConstant}, {"local", kwLocal}, {"__local", kwLocal},
	{"__generic", kwGeneric},
	{"read_only", kwReadOnly}, {"__read_only", kwReadOnly}, {"write_only", kwWriteOnly}, {"__write_only", kwWriteOnly},
	{"read_write", kwReadWrite}, {"__read_write", kwReadWrite},
	{"__attribute__", kwAttribute}, {"__attribute", kwAttribute},
	{"typedef", kwTypedef}, {"extern", kwExtern}, {"static", kwStatic},
	{"auto", kwNoEffect}, {"register", kwNoEffect}, {"_Noreturn", kwNoEffect},
	{"inline", kwInline}, {"__inline", kwInline}, {"__inline__", kwInline},
	{"kernel", kwKernel}, {"__kernel", kwKernel}, {"_Alignas", kwAlignas}, {"_Static_assert", kwStaticAssert},
	{"if", kwIf}, {"else", kwElse}, {"switch", kwSwitch}, {"case", kwCase}, {"default", kwDefault},
	{"for", kwFor}, {"while", kwWhile}, {"do", kwDo},
	{"goto", kwGoto}, {"break", kwBreak}, {"continue", kwContinue}, {"return", kwReturn},
	{"__asm", kwAsm}, {"__asm__", kwAsm}, {"__label__", kwLabel}, {"__extension__", kwExtension}, {"_Generic", kwSelection},
	{"sizeof", Sizeof}, {"_Alignof", Alignof}, {"__alignof", Alignof}, {"__alignof__", Alignof}, {"vec_step", VecStep},
	{"true", True}, {"false", False},
}

// Reserve makes the keywords of a version of OpenCL C known to a table, before any source is preprocessed with it.
func Reserve(names *token.Table, version int) {
	for _, keyword := range keywords {
		names.Reserve(keyword.name, keyword.kind)
	}
	if version >= 200 {
		names.Reserve("generic", kwGeneric)
	}
}

// Keywords returns the spellings of all keywords, for suggestions.
func Keywords() []string {
	names := make([]string, len(keywords))
	for i, keyword := range keywords {
		names[i] = keyword.name
	}
	return names
}

func isTypeKeyword(kind token.Kind) bool { return kind >= kwVoid && kind <= kwAttribute }

func isDeclarationKeyword(kind token.Kind) bool { return kind >= kwVoid && kind <= kwStaticAssert }
