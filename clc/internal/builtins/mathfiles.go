package builtins

func mathFiles() []string { return nil }
