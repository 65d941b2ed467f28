package examples

import (
	"image"
	"image/color"
	"testing"

	"github.com/weftcl/weft/runtime/cl"
	"github.com/weftcl/weft/runtime/cltest"
)

var black = color.NRGBA{A: 255}

func TestMandelbrot(t *testing.T) {
	picture := image.NewNRGBA(image.Rect(0, 0, 12, 8))
	cltest.BuildFile(t, "mandelbrot.cl").Run(t, "mandelbrot", cltest.Global(12, 8), picture)
	if inside, outside := picture.NRGBAAt(7, 4), picture.NRGBAAt(0, 0); inside != black || outside == black {
		t.Errorf("a point of the set is %v, and one outside is %v; only the first should be black", inside, outside)
	}
	// The set is its own mirror image.
	cltest.Equal(t, picture.Pix[:picture.Stride], picture.Pix[7*picture.Stride:])
}

func TestBlur(t *testing.T) {
	bounds := image.Rect(0, 0, 5, 1)
	src, dst := image.NewGray(bounds), image.NewGray(bounds)
	src.Pix[2] = 255
	edges := cl.Sampler{Addressing: cl.AddressClampToEdge}
	cltest.BuildFile(t, "blur.cl").Run(t, "blur", cltest.Global(5, 1), src, dst, edges, 1)
	cltest.Equal(t, dst.Pix, []byte{14, 62, 102, 62, 14}) // 255 times the normal density at -2 to 2
}

func TestRings(t *testing.T) {
	const side = 3 // the middle cell is as far from either ring as their centres are from it
	density := make([]float32, side*side*side)
	cltest.BuildFile(t, "raycast.cl").Run(t, "rings", cltest.Global(side, side, side), density)
	cltest.WithinULP(t, []float32{density[0], density[len(density)/2]}, []float64{0, 1 - 0.75*0.75*(3-2*0.75)}, 32)
}

func TestRaycastOfASolidCube(t *testing.T) {
	p := cltest.BuildFile(t, "raycast.cl")
	volume, err := p.Context().NewImage(cl.ImageDesc{Order: cl.R, Type: cl.Float32, Width: 2, Height: 2, Depth: 2})
	if err != nil {
		t.Fatal(err)
	}
	p.Do(t, cl.FillImage(volume, volume.Bounds(), [4]float32{1}))
	picture := image.NewNRGBA(image.Rect(0, 0, 5, 1))
	p.Run(t, "render", cltest.Global(5, 1), volume, picture, 0.6)

	orangeInShade := color.NRGBA{R: 102, G: 61, B: 20, A: 255}
	cltest.Equal(t, []color.NRGBA{picture.NRGBAAt(0, 0), picture.NRGBAAt(2, 0)}, []color.NRGBA{black, orangeInShade})
}
