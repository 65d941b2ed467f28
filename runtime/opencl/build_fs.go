package opencl

import (
	"io/fs"

	"github.com/weftcl/weft/clc"
)

// BuildFS makes an executable of a file and its headers in fsys. It returns the program even if the build fails.
func (c *Context) BuildFS(fsys fs.FS, name, options string) (*Program, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	p := c.newProgram(c.devices, fromSource)
	targets, err := p.beginBuild(nil, "built", fromSource)
	if err != nil {
		return p, err
	}
	binary, err := clc.BuildFS(fsys, name, options)
	return p, p.endBuild(building, targets, options, binary, err)
}
