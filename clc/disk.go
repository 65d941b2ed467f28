package clc

import (
	"io/fs"
	"os"
)

// BuildFS compiles a file of fsys to an Executable. #include and -I look in fsys alone.
func BuildFS(fsys fs.FS, name, options string) (*Program, error) {
	return guarded(func() (*Program, error) {
		source, err := fs.ReadFile(fsys, name)
		if err != nil {
			return nil, errorf(err, "%v", err)
		}
		in := newInput(source, QuotedOptions("-s", name)+options, nil)
		in.disk = fsys
		return in.compile(Executable)
	})
}

// systemDisk takes any path that the system does, where os.DirFS refuses those that leave its folder.
type systemDisk struct{}

func (systemDisk) Open(path string) (fs.File, error)     { return os.Open(path) }
func (systemDisk) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }
