package printf

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"sync"
	"sync/atomic"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/internal/feature"
)

const (
	// streamSize is how much text a stream gathers before it writes.
	streamSize = feature.PrintfBufferSize
	// pieceSize is how much a call formats by itself. A longer one keeps the stream locked until its end.
	pieceSize = 64 << 10
)

// Stream gathers the text of one launch, call by call in the order in which they were made. It is safe
// for concurrent use. A call that fills it writes it out, and the others wait, so memory stays bounded.
type Stream struct {
	table   *Table
	stopped *atomic.Bool

	mu     sync.Mutex
	writer io.Writer
	text   []byte
}

// NewStream returns a stream for a kernel's calls. A nil writer drops the text. Once stopped is true,
// a field that is still being padded ends early, since it may be gigabytes wide.
func NewStream(table *Table, writer io.Writer, stopped *atomic.Bool) *Stream {
	return &Stream{table: table, writer: writer, stopped: stopped}
}

var printers = sync.Pool{New: func() any { return &printer{} }}

// Print prints the record at an address. It returns what printf does: 0, or -1 if the call met a failure.
func (s *Stream) Print(address uint64, memory abi.Memory) int32 {
	if s.writer == nil {
		return 0
	}
	p := printers.Get().(*printer)
	defer p.release()
	c := &s.table.calls[binary.LittleEndian.Uint64(memory.Bytes(address, word))]
	record := memory.Bytes(address, int(c.size))[word:]
	for _, t := range c.types {
		p.all, record = append(p.all, argument{t, record}), record[padded(t):]
	}
	p.stream, p.memory, p.args = s, memory, p.all[1:]
	p.print(memory.String(p.all[0].lane(0), math.MaxInt))
	p.handOver()
	if p.failed {
		return -1
	}
	return 0
}

// Flush writes what is left. Like C's printf in practice, a stream goes on after a failed write.
func (s *Stream) Flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.write(len(s.text))
}

// add appends to a locked stream. When that is full it writes whole lines, so that nobody else who uses
// the writer comes between the parts of one. Only a line that fills the stream is cut.
func (s *Stream) add(text []byte) (ok bool) {
	if s.text = append(s.text, text...); len(s.text) <= streamSize {
		return true
	}
	if end := bytes.LastIndexByte(s.text, '\n') + 1; end > 0 {
		return s.write(end)
	}
	return s.write(len(s.text))
}

func (s *Stream) write(size int) (ok bool) {
	if size == 0 {
		return true
	}
	defer func() { s.text = s.text[:copy(s.text, s.text[size:])] }()
	_, err := s.writer.Write(s.text[:size])
	return err == nil
}

// output is the text of one call on its way to the stream.
type output struct {
	stream         *Stream
	text           []byte
	locked, failed bool
}

func (o *output) handOver() {
	if !o.locked {
		o.stream.mu.Lock()
		o.locked = true
	}
	o.failed = !o.stream.add(o.text) || o.failed
	o.text = o.text[:0]
}

func put[Text string | []byte](o *output, text Text) {
	for len(o.text)+len(text) > pieceSize {
		room := pieceSize - len(o.text)
		o.text, text = append(o.text, text[:room]...), text[room:]
		o.handOver()
	}
	o.text = append(o.text, text...)
}

const (
	spaces = "                                                                "
	zeros  = "0000000000000000000000000000000000000000000000000000000000000000"
)

// fill puts so many spaces or zeros.
func (o *output) fill(with string, count int) {
	for ; count > 0; count -= len(with) {
		if isLong := o.locked; isLong && o.stream.stopped.Load() {
			return
		}
		put(o, with[:min(count, len(with))])
	}
}

func (p *printer) release() {
	if p.locked {
		p.stream.mu.Unlock()
	}
	clear(p.all)
	*p = printer{output: output{text: p.text[:0]}, all: p.all[:0]}
	printers.Put(p)
}
