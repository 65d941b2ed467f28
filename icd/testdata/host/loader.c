// What programs expect of a loader, and so of the library that stands in for it.
#include "host.h"

SCENARIO(default_platform) {
  char name[100];
  OK(clGetPlatformInfo(NULL, CL_PLATFORM_NAME, sizeof name, name, NULL));
  CHECK(strcmp(name, "Weft") == 0);
  cl_device_id device;
  OK(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  cl_context context = NEW(clCreateContextFromType, NULL, CL_DEVICE_TYPE_DEFAULT, NULL, NULL);
  CHECK(INFO(cl_device_id, clGetContextInfo, context, CL_CONTEXT_DEVICES) == device);
  OK(clReleaseContext(context));
}
