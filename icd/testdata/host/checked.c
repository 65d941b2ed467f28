// A host whose kernel may have a bug.
#include "host.h"

static void say_goodbye(void) { printf("goodbye"); }

// Its arguments are the number of work-items for a buffer of four, and its own exit status.
SCENARIO(fill_four) {
  atexit(say_goodbye);
  Device d = open_weft();
  cl_kernel kernel = build_kernel(d, "kernel void run(global int *out) { out[get_global_id(0)] = 1; }");
  int data[4];
  for (int i = 0; i < 3; i++) launch(d, kernel, atoi(arguments[0]), data, sizeof data);
  exit(atoi(arguments[1]));
}
