package builtins

import _ "embed"

// Each file is a string of its own because reading an embed.FS would copy it.
var (
	//go:embed cl/workitem.cl
	workItemFile string
)

func coreFiles() []string {
	return []string{workItemFile}
}
