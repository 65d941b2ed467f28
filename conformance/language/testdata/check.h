// Each program is a kernel named test, which counts its checks and prints those that fail.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define TEST kernel void test(global int *checks, int zero)
#define CHECK(...) do { ++*checks; if (!(__VA_ARGS__)) printf("line %d: %s\n", __LINE__, #__VA_ARGS__); } while (0)
#define SAME(x, ...) CHECK(all((x) == (__VA_ARGS__)))
#define HAS_TYPE(T, ...) CHECK(__builtin_types_compatible_p(T, __typeof__(__VA_ARGS__)))

// A value that the front end cannot fold.
#define RUN(...) ({ __typeof__(__VA_ARGS__) opaque = (__VA_ARGS__); opaque; })

// Checks an operation on constants, which is folded, and on variables, which is lowered.
#define BOTH(want, x, op, y) do { CHECK(((x) op (y)) == (want)); CHECK((RUN(x) op RUN(y)) == (want)); } while (0)
#define CAST(want, T, x) do { CHECK((T)(x) == (want)); CHECK((T)RUN(x) == (want)); } while (0)
