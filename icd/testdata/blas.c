// Multiplies matrices and vectors with CLBlast. The values are small integers, so the results are exact.
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <stdio.h>

enum { M = 67, N = 45, K = 33 };
static float a[M][K], b[K][N], c[M][N], y[M], dot;

int main(void) {
  for (int k = 0; k < K; k++) {
    for (int m = 0; m < M; m++) a[m][k] = (m * 7 + k) % 11 - 5;
    for (int n = 0; n < N; n++) b[k][n] = (k * 3 + n) % 13 - 6;
  }
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
#define BUFFER(data) clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof data, &data, NULL)
  cl_mem A = BUFFER(a), B = BUFFER(b), C = BUFFER(c), Y = BUFFER(y), DOT = BUFFER(dot);

  const CLBlastTranspose as_is = CLBlastTransposeNo;
  if (CLBlastSgemm(CLBlastLayoutRowMajor, as_is, as_is, M, N, K, 1, A, 0, K, B, 0, N, 0, C, 0, N, &queue, NULL) ||
      CLBlastSgemv(CLBlastLayoutRowMajor, as_is, M, K, 1, A, 0, K, B, 0, N, 0, Y, 0, 1, &queue, NULL) ||
      CLBlastSdot(M, DOT, 0, Y, 0, 1, Y, 0, 1, &queue, NULL) ||
      clEnqueueReadBuffer(queue, C, CL_FALSE, 0, sizeof c, c, 0, NULL, NULL) ||
      clEnqueueReadBuffer(queue, DOT, CL_TRUE, 0, sizeof dot, &dot, 0, NULL, NULL))
    return 1;

  int wrong = 0;
  float squares = 0;
  for (int m = 0; m < M; m++)
    for (int n = 0; n < N; n++) {
      float sum = 0;
      for (int k = 0; k < K; k++) sum += a[m][k] * b[k][n];
      wrong += c[m][n] != sum;
      if (n == 0) squares += sum * sum;
    }
  puts(wrong || dot != squares ? "wrong" : "right");
}
