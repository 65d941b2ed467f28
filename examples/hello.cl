// Each work-item says hello.
//
//   weft run examples/hello.cl --global 4

kernel void hello(void) {
    printf("Hello from work-item %u of %u\n", (uint)get_global_id(0), (uint)get_global_size(0));
}
