// Package attach lets Weft's own packages put a context of runtime/cl under an inspect.Session, which the
// public API does not offer.
package attach

import "github.com/weftcl/weft/internal/inspect"

// Session takes a new *cl.Context and a session, or nil for none. Package cl sets it.
var Session func(context any, s *inspect.Session)
