// The queries about groups, which the driver decodes in ways of their own.
#include "host.h"

SCENARIO(groups) {
  Device d = open_weft();
  cl_kernel kernel = build_kernel(d, "kernel __attribute__((reqd_work_group_size(24, 1, 1))) void run() {}");
  size_t count = 3, global[] = {48, 5}, local[] = {0, 0, 77}, size = 0;
  OK(clGetKernelSubGroupInfo(kernel, NULL, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizeof count, &count, sizeof global, local, &size));
  CHECK(size == sizeof global && local[0] == 24 && local[1] == 1 && local[2] == 77);
  EQUAL(30, INFO(size_t, clGetKernelSubGroupInfo, kernel, d.device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, sizeof global, global));

  // The loader may be older than OpenCL 3.1, whose slot follows the last one of 3.0.
  clGetKernelSuggestedLocalWorkSizeKHR_fn suggest = clGetExtensionFunctionAddressForPlatform(d.platform, "clGetKernelSuggestedLocalWorkSizeKHR");
  CHECK(suggest == ((void **)&(*(cl_icd_dispatch **)kernel)->clSetContextDestructorCallback)[1]);
  local[0] = local[1] = 0;
  OK(suggest(d.queue, kernel, 2, NULL, global, local));
  CHECK(local[0] == 24 && local[1] == 1 && local[2] == 77);
}
