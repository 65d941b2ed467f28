package printf

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/internal/ir"
)

const greetingAddress = 0x1000

func arg(t ir.Type, lanes ...uint64) argument {
	a := argument{t.Vector(len(lanes)), make([]byte, t.Size()*len(lanes))}
	for i, bits := range lanes {
		abi.Encode(a.bytes[i*t.Size():], t.Size(), bits)
	}
	return a
}

func i32(n int64) argument   { return arg(ir.I32, uint64(n)) }
func f64(x float64) argument { return arg(ir.F64, math.Float64bits(x)) }

type greeting struct{ abi.Memory }

func (greeting) String(address uint64, limit int) []byte {
	if address != greetingAddress {
		return nil
	}
	return []byte("hello")[:min(limit, 5)]
}

func sprint(format string, args ...argument) string {
	var text strings.Builder
	stream := NewStream(nil, &text, &atomic.Bool{})
	p := &printer{output: output{stream: stream}, args: args, memory: greeting{}}
	p.print([]byte(format))
	p.handOver()
	p.release()
	stream.Flush()
	return text.String()
}

// Each conversion of a format gets the same argument. The results for scalars are those of glibc.
func TestConversions(t *testing.T) {
	pointer := ir.Ptr(ir.SpaceConstant)
	for _, c := range []struct {
		format string
		arg    argument
		want   string
	}{
		{"%d|%5i|%-5d|%05d|%+d|% d|%.4d|%06.3d|%-05d", i32(42), "42|   42|42   |00042|+42| 42|0042|   042|42   "},
		{"%d|%05d|%u|%x|%#X|%o|%hhd|%hhu|%hx|%+u", i32(-2), "-2|-0002|4294967294|fffffffe|0XFFFFFFFE|37777777776|-2|254|fffe|4294967294"},
		{"%.0d|%+.0d|%#x|%#o|%#.0o|%3.0x", i32(0), "|+|0|0|0|   "},
		{"%#o|%#.4o|%#08x|%c|%-3c", i32(65), "0101|0101|0x000041|A|A  "},
		{"%ld|%lu|%d|%zx", arg(ir.I64, 1<<63), "-9223372036854775808|9223372036854775808|0|8000000000000000"},
		{"%f|%.0f|%#.0f|%+08.2f|%e|%.0E|%#.0e", f64(2.5), "2.500000|2|2.|+0002.50|2.500000e+00|2E+00|2.e+00"},
		{"%g|%#g|%.0g|%.3G|%.7g", f64(100000), "100000|100000.|1e+05|1E+05|100000"},
		{"%g|%.7g", f64(999999.5), "1e+06|999999.5"},
		{"%g|%#.3g|%.1g", f64(0.00009999), "9.999e-05|0.000100|0.0001"},
		{"%f|%g|%#g|%a|%.2a|%e", f64(math.Copysign(0, -1)), "-0.000000|-0|-0.00000|-0x0p+0|-0x0.00p+0|-0.000000e+00"},
		{"%a|%A|%.0a|%#.0a|%.15a|%012a", f64(3), "0x1.8p+1|0X1.8P+1|0x2p+1|0x2.p+1|0x1.800000000000000p+1|0x00001.8p+1"},
		{"%a|%.1a", f64(0x1.28p-3), "0x1.28p-3|0x1.2p-3"},
		{"%a|%g", f64(5e-324), "0x0.0000000000001p-1022|4.94066e-324"},
		{"%f|%05F|%+e|%-5a", f64(math.Inf(1)), "inf|  INF|+inf|inf  "},
		{"%g|%G", f64(math.NaN()), "nan|NAN"},
		{"%s|%7s|%-7s|%.2s|%p", arg(pointer, greetingAddress), "hello|  hello|hello  |he|0x1000"},
		{"%s|%p", arg(pointer, 0), "(null)|(nil)"},
		{"%v3hhd|%#4v3hhx", arg(ir.I8, 0xff, 2, 0x80), "-1,2,-128|0xff, 0x2,0x80"},
		{"%v2ld|%v2lx", arg(ir.I64, 1<<40, math.MaxUint64), "1099511627776,-1|10000000000,ffffffffffffffff"},
		{"%6.2v2hlf", arg(ir.F32, ir.F32.FloatBits(1.25), ir.F32.FloatBits(-2.5)), "  1.25, -2.50"},
		{"%v2hg|%v2ha", arg(ir.I16, 0x3e00, 0x0001), "1.5,5.96046e-08|0x1.8p+0,0x1p-24"},
	} {
		args := slices.Repeat([]argument{c.arg}, strings.Count(c.format, "%"))
		assert.Equal(t, c.want, sprint(c.format, args...), c.format)
	}
}

func TestOddFormats(t *testing.T) {
	assert.Equal(t, "100% \xff", sprint("100%% \xff", i32(1)))
	assert.Equal(t, "%n %y 1 %d %", sprint("%n %y %d %d %", i32(1)))
	assert.Equal(t, "007  |", sprint("%*.*d|", i32(-5), i32(3), i32(7)))
	assert.Equal(t, "%99999999999999999999d 2", sprint("%99999999999999999999d %d", i32(1), i32(2)))
}

func TestWideFieldsAreWhole(t *testing.T) {
	const n = streamSize + 5
	run := strings.Repeat
	for _, c := range []struct {
		format string
		arg    argument
		want   string
	}{
		{"%*d", i32(-7), run(" ", n-2) + "-7"},
		{"%-*d", i32(-7), "-7" + run(" ", n-2)},
		{"%0*d", i32(-7), "-" + run("0", n-2) + "7"},
		{"%#.*x", i32(7), "0x" + run("0", n-1) + "7"},
		{"%.*f", f64(2.5), "2.5" + run("0", n-1)},
		{"%.*E", f64(25), "2.5" + run("0", n-1) + "E+01"},
		{"%.*a", f64(3), "0x1.8" + run("0", n-1) + "p+1"},
		{"%#.*g", f64(2.5), "2.5" + run("0", n-2)},
		{"%.*g", f64(2.5), "2.5"},
		{"%.*f", f64(math.Inf(1)), "inf"},
		{"%.*f", f64(5e-324), strconv.FormatFloat(5e-324, 'f', 2000, 64) + run("0", n-2000)},
	} {
		got := sprint(c.format, i32(n), c.arg)
		assert.True(t, got == c.want, "%s gives %d bytes, not the %d expected", c.format, len(got), len(c.want))
	}
}
