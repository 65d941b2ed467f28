// A host with enough to compile that the driver keeps the code for its next start.
#include "host.h"

SCENARIO(costly_kernels) {
  enum { KERNELS = 8, ROUNDS = 1024, ITEMS = 64 };
  Device d = open_weft();
  for (unsigned seed = 0; seed < KERNELS; seed++) {
    char source[400];
    snprintf(source, sizeof source,
             "#define FOUR(s) s s s s\n"
             "kernel void run(global uint *p) {\n"
             "  uint x = get_global_id(0);\n"
             "  FOUR(FOUR(FOUR(FOUR(FOUR(x = (x ^ x >> 7) * 5 + %u;)))))\n"
             "  p[get_global_id(0)] = x;\n"
             "}",
             seed);
    cl_kernel kernel = build_kernel(d, source);
    unsigned data[ITEMS] = {0};
    launch(d, kernel, ITEMS, data, sizeof data);
    for (unsigned i = 0; i < ITEMS; i++) {
      unsigned x = i;
      for (int round = 0; round < ROUNDS; round++) x = (x ^ x >> 7) * 5 + seed;
      EQUAL(x, data[i]);
    }
    OK(clReleaseKernel(kernel));
  }
  close_device(d);
}
