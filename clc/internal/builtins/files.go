package builtins

import _ "embed"

// Each file is a string of its own because reading an embed.FS would copy it.
var (
	//go:embed cl/lists.cl
	listsFile string
	//go:embed cl/workitem.cl
	workItemFile string
	//go:embed cl/integer.cl
	integerFile string
	//go:embed cl/common.cl
	commonFile string
	//go:embed cl/geometric.cl
	geometricFile string
	//go:embed cl/relational.cl
	relationalFile string
	//go:embed cl/convert.cl
	convertFile string
	//go:embed cl/memory.cl
	memoryFile string
	//go:embed cl/atomic.cl
	atomicFile string
	//go:embed cl/atomic_c11.cl
	atomicC11File string
	//go:embed cl/generic.cl
	genericFile string
	//go:embed cl/shuffle.cl
	shuffleFile string
	//go:embed cl/integer_bits.cl
	integerBitsFile string
	//go:embed cl/subgroup.cl
	subGroupFile string
	//go:embed cl/subgroup_combine.cl
	subGroupCombineFile string
	//go:embed cl/workgroup.cl
	workGroupFile string
	//go:embed cl/clock.cl
	clockFile string
	//go:embed cl/image.cl
	imageFile string
	//go:embed cl/image_sample.cl
	imageSampleFile string
	//go:embed cl/image_texel.cl
	imageTexelFile string
	//go:embed cl/pipe.cl
	pipeFile string
	//go:embed cl/enqueue.cl
	enqueueFile string
	//go:embed cl/clang.cl
	clangFile string
	//go:embed cl/clang_atomic.cl
	clangAtomicFile string
)

func coreFiles() []string {
	return []string{
		listsFile, workItemFile, integerFile, commonFile, geometricFile, relationalFile, convertFile,
		memoryFile, atomicFile, atomicC11File, genericFile, shuffleFile, imageFile, imageSampleFile, imageTexelFile, clangFile,
		integerBitsFile, subGroupFile, subGroupCombineFile, workGroupFile, clockFile,
		pipeFile, enqueueFile, clangAtomicFile,
	}
}
