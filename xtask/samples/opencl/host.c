// Runs one kernel on the first OpenCL device, for reference results.
//
// usage: host FILE KERNEL DIMENSIONS GLOBAL*3 LOCAL*3 OFFSET*3 ARGUMENT...
// An argument is `b` and the file that holds a buffer, which is written back; `v` and the file that
// holds a value; or `l` and a size of local memory.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_ARGUMENT = 13 };

static void check(cl_int status, const char *step) {
  if (status != CL_SUCCESS)
    errx(1, "cannot %s: error %d", step, status);
}

static char *slurp(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  if (!file || fseek(file, 0, SEEK_END))
    err(1, "%s", path);
  char *bytes = malloc(*size = ftell(file));
  rewind(file);
  if (fread(bytes, 1, *size, file) != *size)
    err(1, "%s", path);
  fclose(file);
  return bytes;
}

static cl_kernel build(cl_context context, cl_device_id device, const char *path, const char *name) {
  cl_int status;
  size_t size;
  const char *source = slurp(path, &size);
  cl_program program = clCreateProgramWithSource(context, 1, &source, &size, NULL);
  if (clBuildProgram(program, 1, &device, "-w", NULL, NULL)) {
    static char log[1 << 16];
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    errx(1, "%s", log);
  }
  cl_kernel kernel = clCreateKernel(program, name, &status);
  check(status, "find the kernel");
  return kernel;
}

int main(int count, char **words) {
  cl_platform_id platform;
  cl_device_id device;
  check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL), "find a device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_kernel kernel = build(context, device, words[1], words[2]);

  cl_mem buffers[count];
  size_t sizes[count];
  char *contents[count];
  for (int i = FIRST_ARGUMENT; i < count; i++) {
    char kind = *words[i], *rest = words[i] + 1;
    sizes[i] = atol(rest);
    void *value = contents[i] = kind == 'l' ? NULL : slurp(rest, &sizes[i]);
    if (kind == 'b') {
      buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizes[i], value, NULL);
      value = &buffers[i];
    }
    size_t size = kind == 'b' ? sizeof(cl_mem) : sizes[i];
    check(clSetKernelArg(kernel, i - FIRST_ARGUMENT, size, value), "set an argument");
  }

  size_t shape[9];
  for (int i = 0; i < 9; i++)
    shape[i] = atol(words[4 + i]);
  check(clEnqueueNDRangeKernel(queue, kernel, atoi(words[3]), shape + 6, shape, shape + 3, 0, NULL, NULL),
        "launch the kernel");
  for (int i = FIRST_ARGUMENT; i < count; i++) {
    if (*words[i] != 'b')
      continue;
    check(clEnqueueReadBuffer(queue, buffers[i], CL_TRUE, 0, sizes[i], contents[i], 0, NULL, NULL),
          "read a buffer");
    FILE *file = fopen(words[i] + 1, "wb");
    if (!file || fwrite(contents[i], 1, sizes[i], file) != sizes[i] || fclose(file))
      err(1, "%s", words[i] + 1);
  }
}
