// Package attach gives Weft's own packages what runtime/cl does not offer to others. That package sets the functions.
package attach

import "github.com/weftcl/weft/internal/inspect"

// Session takes a new *cl.Context and a session, or nil for none.
var Session func(context any, s *inspect.Session)

// Pipe takes a *cl.Context, and returns a pipe whose packets have a size that no Go type has to state.
var Pipe func(context any, packetSize, capacity int) (any, error)
