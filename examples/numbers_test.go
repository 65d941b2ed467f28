// Package examples tests the kernels in this folder, as any Go project would test its own.
package examples

import (
	"testing"

	"github.com/weftcl/weft/runtime/cltest"
)

func TestSaxpy(t *testing.T) {
	p := cltest.BuildFile(t, "saxpy.cl")
	x, y := []float32{1, 2, 3}, []float32{10, 20, 30}
	p.Run(t, "saxpy", cltest.Global(3), 2, x, y)
	cltest.Equal(t, y, []float32{12, 24, 36})
}

func TestReduce(t *testing.T) {
	p := cltest.BuildFile(t, "reduce.cl", cltest.Shuffle(1))
	in, sums := []int32{1, 2, 3, 4, 10, 20, 30, 40}, make([]int32, 2)
	p.Run(t, "reduce", cltest.Global(8).Local(4), in, sums, cltest.Local[int32](4))
	cltest.Equal(t, sums, []int32{10, 100})
}

// No size is a multiple of the tile, so that the checker sees every edge.
func TestDGEMM(t *testing.T) {
	const m, n, k, alpha, beta = 19, 17, 21, 0.5, 2.0
	a, b, c := fractions(m*k), fractions(k*n), fractions(m*n)
	want := make([]float64, m*n)
	for row := range m {
		for column := range n {
			sum := 0.0
			for i := range k {
				sum += a[row*k+i] * b[i*n+column]
			}
			want[row*n+column] = alpha*sum + beta*c[row*n+column]
		}
	}

	p := cltest.BuildFile(t, "dgemm.cl", cltest.SmallGPU())
	p.Run(t, "dgemm", cltest.Global(32, 32), m, n, k, alpha, a, b, beta, c)
	cltest.WithinULP(t, c, want, k) // each product may be rounded or fused
}

func fractions(n int) []float64 {
	list := make([]float64, n)
	for i := range list {
		list[i] = float64(i*n%97) / 97
	}
	return list
}
