package opencl

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/coverage"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/internal/process"
)

// Observers watch launches. Either may be nil.
type Observers struct {
	// Session runs them on the interpreter, to check them or count what they do. Which bytes of memory have a value
	// is always the knowledge of the platform's session.
	Session *inspect.Session
	Meter   *exec.Meter
}

// memory is nil, and ignores what it is told, unless launches are checked.
func (c *Context) memory() *inspect.Memory {
	if c.session == nil {
		return nil
	}
	return c.session.Memory
}

// KeepZeros tells the checker that kernels may rely on the zeros of a new object, as they may not in C.
func (m *Mem) KeepZeros() { m.context.memory().Written(m.bytes()) }

// inspection describes a launch with the present arguments to a session, and is nil if that is.
func (k *Kernel) inspection(session *inspect.Session) *inspect.Launch {
	if session == nil {
		return nil
	}
	l := &inspect.Launch{Session: session, Memory: k.owner().memory(), Access: make([]ir.Access, len(k.arguments))}
	for i, a := range k.arguments {
		switch {
		case a.mem == nil:
		case a.mem.flags&khr.MEM_READ_ONLY != 0:
			l.Access[i] = ir.AccessReadOnly
		case a.mem.flags&khr.MEM_WRITE_ONLY != 0:
			l.Access[i] = ir.AccessWriteOnly
		}
	}
	return l
}

// reportReleased makes a finding of a launch that is refused, since hosts often ignore the error.
func (k *Kernel) reportReleased(l *inspect.Launch, index int) {
	if l == nil || !l.Session.Check {
		return
	}
	name := k.Args[index].Name
	l.Session.Add(inspect.Finding{
		Kind: inspect.UseAfterRelease, Kernel: k.name, Place: inspect.PlaceOf(k.position), Count: 1,
		Message: fmt.Sprintf("kernel %s is enqueued, but the memory object of argument %d (%s) has been released", k.name, index, name),
		Object:  &inspect.Object{Name: name, Space: k.Args[index].Space.String()},
		Hint:    "clSetKernelArg does not retain an object; release it after the kernel's last enqueue",
	})
}

// sessionFromEnv returns the session that the WEFT_ variables ask for, or nil.
func sessionFromEnv() (*inspect.Session, error) {
	recorder, err := coverage.FromEnv()
	if err != nil {
		return nil, invalidValue("WEFT_COVER: %w", err)
	}
	options := recorder.Cover(inspect.Options{})
	switch value := os.Getenv("WEFT_CHECK"); value {
	case "", "0":
		if recorder == nil {
			return nil, nil
		}
		return inspect.NewSession(options), nil
	case "1":
		options.Check = true
	default:
		return nil, invalidValue("WEFT_CHECK is %q; it must be 1, 0 or empty", value)
	}
	log := os.Getenv("WEFT_CHECK_JSON")
	if log != "" {
		if log, err = filepath.Abs(log); err == nil { // the host may change its folder
			err = appendTo(log, nil)
		}
		if err != nil {
			return nil, invalidValue("WEFT_CHECK_JSON: %w", err)
		}
	}
	options.Report = func(f inspect.Finding, isNew bool) {
		if isNew {
			process.Print("%v\n\n", f)
		}
		if log == "" {
			return
		}
		line, err := json.Marshal(f)
		if err = errors.Join(err, appendTo(log, append(line, '\n'))); err != nil {
			process.Warn("WEFT_CHECK_JSON:", err)
		}
	}
	return inspect.NewSession(options), nil
}

// appendTo makes one write, so that the lines of several processes do not mix.
func appendTo(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}
