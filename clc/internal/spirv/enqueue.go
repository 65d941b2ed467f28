package spirv

func enqueueStatements() []rule[statement] { return nil }

func enqueueExpressions() []rule[expression] { return nil }
