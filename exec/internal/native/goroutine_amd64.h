// GOROUTINE loads the thread's current goroutine, which is 0 on a thread that Go does not know.
#define GOROUTINE(r) MOVQ TLS, r; MOVQ 0(r)(TLS*1), r
