package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCoverShowsWhatRan(t *testing.T) {
	t.Chdir(t.TempDir())
	const source = "kernel void k(global int *n) { // <script>\n  if (*n < 0) {\n    *n = 1;\n    ++*n;\n  }\n}\n"
	require.NoError(t, os.WriteFile("a&b.cl", []byte(source), 0o644))
	t.Setenv("WEFT_COVER", "k.lcov")
	succeed(t, "run", "a&b.cl", "n=1")
	assert.Equal(t, "File    Lines         Branches      Never ran\na&b.cl  60% (3 of 5)  50% (1 of 2)  3-4\n", succeed(t, "cover", "k.lcov", "--html", "k.html"))
	page, err := os.ReadFile("k.html")
	require.NoError(t, err)
	assert.Contains(t, string(page), `class="partly"><td><a href="#f0-2">2</a><td>1×<td>  if (*n &lt; 0) {<em>column 10: never true</em>`)
	assert.Contains(t, string(page), `class="never"><td><a href="#f0-3">3</a><td>0×<td>`)
	assert.NotContains(t, string(page), "<script>")
	assert.NotContains(t, string(page), "a&b")

	succeed(t, "run", "a&b.cl", "n=-1", "--check")
	require.NoError(t, os.WriteFile("a&b.cl", []byte("\n"+source), 0o644))
	assert.Contains(t, succeed(t, "cover", "k.lcov", "--html", "k.html"), "100% (5 of 5)  100% (2 of 2)")
	page, err = os.ReadFile("k.html")
	require.NoError(t, err)
	assert.Contains(t, string(page), "has changed since it was measured")

	status, _, stderr := weft(t, "cover", "k.lcov", "--html", "k.lcov")
	assert.Equal(t, 1, status)
	assert.Contains(t, stderr, "ends in .html")
}
