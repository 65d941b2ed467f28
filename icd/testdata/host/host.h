// A C program that uses OpenCL. Its first argument names the scenario to run.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SCENARIO(name) void scenario_##name(void)
#define COUNT(array) (sizeof(array) / sizeof *(array))

#define EQUAL(want, got) check_equal(__FILE__, __LINE__, #got, (long)(want), (long)(got))
#define CHECK(condition) EQUAL(true, !!(condition))
#define OK(call) EQUAL(CL_SUCCESS, call)

// NEW calls a function whose last parameter is its error code, and checks that.
#define NEW(function, ...) \
  ({ \
    cl_int code_ = 1; \
    __auto_type result_ = function(__VA_ARGS__, &code_); \
    check_equal(__FILE__, __LINE__, #function, CL_SUCCESS, code_); \
    result_; \
  })

// INFO returns the answer to a query, which must have exactly the size of type.
#define INFO(type, function, ...) \
  ({ \
    type value_; \
    size_t size_ = 0; \
    OK(function(__VA_ARGS__, sizeof value_, &value_, &size_)); \
    EQUAL(sizeof value_, size_); \
    value_; \
  })

typedef struct {
  cl_platform_id platform;
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
} Device;

extern char **arguments;  // those after the scenario's name

void check_equal(const char *file, int line, const char *text, long want, long got);
cl_platform_id find_platform(const char *name);
Device open_platform(const char *name);
Device open_weft(void);
void close_device(Device d);
cl_kernel build_kernel(Device d, const char *source);
// launch runs a kernel whose first argument is a buffer, which starts and ends as data.
void launch(Device d, cl_kernel kernel, size_t items, void *data, size_t size);
// compute builds and runs a kernel that depends on seed, and checks its results.
void compute(Device d, int seed);
// churn computes for long enough that the driver's garbage is collected several times.
void churn(Device d);
// check_fault runs a kernel that writes through a wild pointer, and checks that its command fails.
void check_fault(Device d);
struct sigaction action_of(int signal);
// status_of waits for a child.
int status_of(pid_t child);
// status_field reads a number from /proc/self/status.
long status_field(const char *name);
// count_mappings counts the lines of /proc/self/maps that hold text.
int count_mappings(const char *text);
