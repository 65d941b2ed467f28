package analysis_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// An alloca is described by its uses, any other pointer by its place, and a generic one also by its space.
func TestPointers(t *testing.T) {
	checkAnnotations(t, "testdata/pointers.ir", &analysis.Program{}, func(line annotated) string {
		pointers := line.Pointers()
		root, offset := pointers.Place(line.value)
		assert.Same(t, root, line.Root(line.value))
		answer := line.nameOf(root)
		if line.value.Op == ir.OpAlloca {
			answer = flagNames(uint64(pointers.Uses(root)), "Read Written Volatilely Indexed Merged Compared Escapes")
		} else if root != line.value && (root.Op != ir.OpAlloca || !pointers.Uses(root).Has(analysis.Indexed)) {
			answer += fmt.Sprintf("%+d", offset)
		}
		if line.value.Type.Space == ir.SpaceGeneric {
			answer += " in " + pointers.Space(line.value).String()
		}
		return answer
	})
}

func TestPointerClasses(t *testing.T) {
	var classes *analysis.Classes
	checkAnnotations(t, "testdata/classes.ir", &analysis.Program{}, func(line annotated) string {
		if classes == nil {
			classes = line.PointerClasses()
		}
		class := classes.Of(line.value)
		var words []string
		for _, object := range class.Objects {
			words = append(words, line.nameOf(object))
		}
		slices.Sort(words)
		if class.Foreign {
			words = append(words, "foreign")
		}
		if class.Escapes {
			words = append(words, "escapes")
		}
		return strings.Join(words, " ")
	})
}

func TestSplitOffset(t *testing.T) {
	checkAnnotations(t, "testdata/offsets.ir", &analysis.Program{}, func(line annotated) string {
		base, offset := analysis.SplitOffset(line.value)
		nearBase, nearOffset := analysis.SplitOffsetBelow(line.value, 64)
		return fmt.Sprintf("%s%+d, %s%+d", line.nameOf(base), offset, line.nameOf(nearBase), nearOffset)
	})
}
