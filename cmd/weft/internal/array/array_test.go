package array

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/ir"
)

var (
	floats = Vector("float", 1)
	ints   = Vector("int", 1)
	// record is struct { char tag; double weight[2]; }.
	record = ElementOf(&ir.Layout{Size: 24, Fields: []ir.Field{
		{Name: "tag", Layout: Vector("char", 1).layout},
		{Name: "weight", Offset: 8, Layout: &ir.Layout{Size: 16, Len: 2, Elem: Vector("double", 1).layout}},
	}})
)

func save(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, data, 0o644))
	return path
}

// show gives the text of an array or of an error.
func show(a *Array, err error) string {
	if err != nil {
		return err.Error()
	}
	return a.Shape.String() + ":" + a.Show()
}

func npyFile(dtype, fortran, shape string, order binary.ByteOrder, values ...any) []byte {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n", dtype, fortran, shape)
	file := append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), header...)
	for _, v := range values {
		file, _ = binary.Append(file, order, v)
	}
	return file
}

var little, big = binary.LittleEndian, binary.BigEndian

func TestNumbersAreExactOrRefused(t *testing.T) {
	for _, test := range []struct{ scalar, text, want string }{
		{"int", "010, 0x10,-0x10,1e3", "4: 10 16 -16 1000"},
		{"ulong", "18446744073709551615", "1: 18446744073709551615"},
		{"char", "-128,127", "2: -128 127"},
		{"float", "-0,0.1,inf,nan,0x1p-149", "5: -0 0.1 +Inf NaN 1e-45"},
		{"char", "1,128", "at index 1, 128 is not a value of type char"},
		{"char", "-129", "-129 is not a value of type char"},
		{"uint", "-1", "-1 is not a value of type uint"},
		{"int", "1.5", "1.5 is not a value of type int"},
		{"int", "nan", "NaN is not a value of type int"},
		{"half", "70000", "70000 is not a value of type half"},
		{"float", "1e39", `"1e39" is not a value of type float`},
		{"float", "1,,2", `at index 1, "" is not a value of type float`},
	} {
		assert.Equal(t, test.want, show(Parse(Vector(test.scalar, 1), test.text)))
	}
}

func TestRandomNumbersFillTheirRange(t *testing.T) {
	for scalar, want := range map[string][2]float64{"half": {0, 1 - 0x1p-11}, "char": {-128, 127}, "uchar": {0, 255}} {
		a, err := Generate("random", Vector(scalar, 1), Shape{30000}, rand.NewPCG(1, 2))
		require.NoError(t, err)
		least, greatest := 1.0, 0.0
		for i := range a.Shape.Len() {
			least, greatest = min(least, a.at(i).float()), max(greatest, a.at(i).float())
		}
		assert.Equal(t, want, [2]float64{least, greatest}, scalar)
	}
}

func TestNPYAsUsersSaveIt(t *testing.T) {
	for name, file := range map[string][]byte{
		"plain":      npyFile("'<f4'", "False", "(2, 3)", little, []float32{1, 2, 3, 4, 5, 6}),
		"big-endian": npyFile("'>f4'", "False", "(2, 3)", big, []float32{1, 2, 3, 4, 5, 6}),
		"Fortran":    npyFile("'>f8'", "True", "(2, 3)", big, []float64{1, 4, 2, 5, 3, 6}),
		"integers":   npyFile("'<i8'", "False", "(2, 3)", little, []int64{1, 2, 3, 4, 5, 6}),
		"bytes":      npyFile("'|u1'", "False", "(2, 3)", little, []uint8{1, 2, 3, 4, 5, 6}),
		"half":       npyFile("'<f2'", "False", "(2, 3)", little, []uint16{0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600}),
	} {
		assert.Equal(t, "3x2:\n  1 2 3\n  4 5 6", show(Load(save(t, "a.NPY", file), floats)), name)
	}
}

func TestNPYTakesTheKernelsType(t *testing.T) {
	for _, test := range []struct {
		file []byte
		to   Element
		want string
	}{
		{npyFile("'<i4'", "True", "(2, 1, 2)", little, []int32{0, 2, 1, 3}), ints, "2x1x2:\n  0 1\n  2 3"},
		{npyFile("'<f4'", "False", "(2, 3)", little, []float32{1, 2, 3, 4, 5, 6}), Vector("float", 3), "2: (1 2 3) (4 5 6)"},
		{npyFile("'<f4'", "False", "(1, 4)", little, []float32{1, 2, 3, 9}), Vector("float", 3), "1: (1 2 3)"},
		{npyFile("[('tag', '<i8'), ('weight', '>f4', (2,))]", "False", "(1,)", big, uint64(7<<56), [2]float32{1, 2}), record, "1: (7 1 2)"},
		{npyFile("'<c16'", "False", "(1,)", little, 1+2i), Vector("float", 2), "1: (1 2)"},
		{npyFile("'|b1'", "False", "(2,)", little, []bool{true, false}), ints, "2: 1 0"},
		{npyFile("'<f8'", "False", "()", little, 7.0), ints, "1: 7"},
		{npyFile("'<f4'", "False", "(4, 3)", little, make([]float32, 12)), Vector("float", 4), "takes 4 numbers, and the data comes in rows of 3"},
		{npyFile("'<f8'", "False", "(2,)", little, []float64{1, 2.5}), ints, "a.npy: at index 1, 2.5 is not a value of type int"},
		{npyFile("'<f4'", "False", "(0,)", little), ints, "the array is empty"},
		{npyFile("'<f4'", "False", "(3,)", little, float32(1)), ints, "cut short"},
		{npyFile("'<f4'", "False", "(1,)", little, uint16(1)), ints, "cut short"},
		{npyFile("'<f4'", "False", "(99999999, 99999999)", little), ints, "at most 1 GiB"},
		{npyFile("'|O'", "False", "(1,)", little), ints, "its type is '|O'"},
		{npyFile("'<U1'", "False", "(1,)", little, 'a'), ints, "its type is '<U1'"},
		{npyFile("'<f4'", "False", "(1,)", little)[:20], ints, "cut short"},
		{[]byte("1,2,3"), ints, "not a .npy file"},
	} {
		assert.Contains(t, show(Load(save(t, "a.npy", test.file), test.to)), test.want)
	}
}

func TestFilesReadBackAsTheyWereWritten(t *testing.T) {
	for _, e := range []Element{Vector("uchar", 1), Vector("ushort", 3), Vector("int", 4), Vector("half", 2), record} {
		for _, name := range []string{"a.npy", "a.bin", "a.png"} {
			a, err := Generate("iota", e, Shape{3, 2}, nil)
			require.NoError(t, err)
			if name == "a.png" && e.numbers[len(e.numbers)-1].kind == floating {
				continue
			}
			encode, err := a.Encoder(name)
			require.NoError(t, err)
			file, err := encode()
			require.NoError(t, err)
			back, err := Load(save(t, name, file), e)
			require.NoError(t, err)
			assert.Equal(t, a.Bytes, back.Bytes, "%s of %s", name, e.Scalar())
		}
	}
}

func TestNPYHeaderIsNumPys(t *testing.T) {
	a, err := Generate("iota", Vector("short", 3), Shape{2, 1}, nil)
	require.NoError(t, err)
	file, err := a.encodeNPY()
	require.NoError(t, err)
	assert.Contains(t, string(file), "{'descr': '<i2', 'fortran_order': False, 'shape': (1, 2, 3,), }")
	assert.Equal(t, []byte{'\n', 0, 0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0}, file[127:])
}

func pngFile(t *testing.T, src image.Image) string {
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, src))
	return save(t, "a.png", file.Bytes())
}

func TestPNGDependsOnItsColoursAlone(t *testing.T) {
	bounds := image.Rect(0, 0, 2, 1)
	for _, src := range []image.Image{
		&image.Gray{Pix: []byte{51, 255}, Stride: 2, Rect: bounds},
		&image.Gray16{Pix: []byte{51, 51, 255, 255}, Stride: 4, Rect: bounds},
		&image.NRGBA{Pix: []byte{51, 51, 51, 255, 255, 255, 255, 255}, Stride: 8, Rect: bounds},
		&image.NRGBA64{Pix: append(append(bytes.Repeat([]byte{51}, 6), 255, 255), bytes.Repeat([]byte{255}, 8)...), Stride: 16, Rect: bounds},
		&image.Paletted{Pix: []byte{1, 0}, Stride: 2, Rect: bounds, Palette: color.Palette{color.White, color.Gray{Y: 51}}},
	} {
		path := pngFile(t, src)
		assert.Equal(t, "2x1:\n  0.2 1", show(Load(path, floats)), "%T", src)
		assert.Equal(t, "2x1:\n  13107 65535", show(Load(path, Vector("ushort", 1))), "%T", src)
		assert.Equal(t, "2x1:\n  (51 51 51 255) (255 255 255 255)", show(Load(path, Element{})), "%T", src)
	}
}

func TestPNGChannelsAreNeverGuessed(t *testing.T) {
	path := pngFile(t, &image.NRGBA{Pix: []byte{200, 100, 50, 1}, Stride: 4, Rect: image.Rect(0, 0, 1, 1)})
	assert.Contains(t, show(Load(path, ints)), "put rgb: or rgba: before")
	assert.Equal(t, "3x1x1:\n  200 100 50", show(Load("rgb:"+path, ints)))
	assert.Equal(t, "1x1:\n  (200 100 50 1)", show(Load(path, Vector("uchar", 4))))
	assert.Contains(t, show(Load(path, Vector("uchar", 2))), "a pixel is 1, 3 or 4 numbers")
	assert.Contains(t, show(Load(save(t, "a.png", []byte("\xff\xd8\xff\xe0 a JPEG file")), ints)), "not a PNG file")
}
