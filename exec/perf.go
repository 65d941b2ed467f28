package exec

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/codegen"
	"github.com/weftcl/weft/exec/internal/native"
)

// perfMap is where Linux perf looks for the names of a process's generated code.
func perfMap() string { return fmt.Sprintf("/tmp/perf-%d.map", os.Getpid()) }

// nameForPerf lists a kernel's functions, of which the last is the kernel itself. It appends, since the
// host may have generated code of its own.
func nameForPerf(code *native.Code, symbols []codegen.Symbol) error {
	code.Keep() // the file cannot say that an address has changed hands
	var lines []byte
	start, kernel := abi.Address(code.Bytes()), symbols[len(symbols)-1].Name
	for i, symbol := range symbols {
		name, end := kernel, len(code.Bytes())
		if i+1 < len(symbols) {
			name, end = kernel+"/"+symbol.Name, symbols[i+1].Offset
		}
		quoted := strconv.Quote(name)
		lines = fmt.Appendf(lines, "%x %x %s\n", start+uint64(symbol.Offset), end-symbol.Offset, quoted[1:len(quoted)-1])
	}
	file, err := os.OpenFile(perfMap(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}
