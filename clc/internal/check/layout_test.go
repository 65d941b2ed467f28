package check_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"modernc.org/cc/v4"
)

// TestLayoutMatchesTheHost holds random structs and unions to another C front end, since hosts share them with kernels.
func TestLayoutMatchesTheHost(t *testing.T) {
	const records = 300
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	names := []string{"char", "short", "int", "long", "float", "double", "void *"}
	for i := range records {
		fmt.Fprintf(&text, "typedef %s {", []string{"struct", "struct", "union"}[random.IntN(3)])
		for j := range 1 + random.IntN(5) {
			fmt.Fprintf(&text, "%s m%d%s;", names[random.IntN(min(len(names), 24))], j, []string{"", "", "[3]"}[random.IntN(3)])
		}
		fmt.Fprintf(&text, "} t%d;\n", i)
		names = append(names, fmt.Sprint("t", i))
	}

	abi, err := cc.NewABI("linux", "amd64")
	require.NoError(t, err)
	const preamble = "typedef unsigned long __predefined_size_t; int __predefined_declarator;"
	tree, err := cc.Translate(&cc.Config{ABI: abi}, []cc.Source{{Name: "host.c", Value: preamble + text.String()}})
	require.NoError(t, err)
	for _, name := range names[len(names)-records:] {
		host := tree.Scope.Nodes[name][0].(*cc.Declarator).Type()
		fmt.Fprintf(&text, "_Static_assert(sizeof(%s) == %d && _Alignof(%[1]s) == %[3]d);\n", name, host.Size(), host.Align())
		record, ok := host.(*cc.StructType)
		for i := 0; ok && i < record.NumFields(); i++ {
			fmt.Fprintf(&text, "_Static_assert(__builtin_offsetof(%s, m%d) == %d);\n", name, i, record.FieldByIndex(i).Offset())
		}
	}
	_, log := checkSource(text.String(), 120)
	assert.Empty(t, log.String())
}
