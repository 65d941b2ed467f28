// Prints the answers of the front, for a test to compare with those of the core.
#include "host.h"

SCENARIO(platform_info) {
  cl_platform_id platform = find_platform("Weft");
  for (char **name = arguments; *name; name++) {
    unsigned char value[4096];
    size_t size = 0;
    printf("%d ", clGetPlatformInfo(platform, atol(*name), sizeof value, value, &size));
    for (size_t i = 0; i < size; i++) printf("%02x", value[i]);
    printf("\n");
    if (size) EQUAL(CL_INVALID_VALUE, clGetPlatformInfo(platform, atol(*name), size - 1, value, NULL));
  }
}

SCENARIO(device_ids) {
  cl_platform_id platform = find_platform("Weft");
  cl_device_id device;
  for (char **types = arguments; *types; types++)
    printf("%d\n", clGetDeviceIDs(platform, strtoull(*types, NULL, 10), 1, &device, NULL));
  EQUAL(CL_INVALID_VALUE, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, &device, NULL));
  EQUAL(CL_INVALID_VALUE, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, NULL, NULL));
  OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  CHECK(INFO(cl_platform_id, clGetDeviceInfo, device, CL_DEVICE_PLATFORM) == platform);
  OK(clGetDeviceIDs(platform, INFO(cl_device_type, clGetDeviceInfo, device, CL_DEVICE_TYPE), 1, &device, NULL));
}
