// Loads wyrm's PTX through the CUDA driver, and checks and times its kernels beside twins that NVRTC
// compiles. With the CUDA toolkit in $CUDA:
//
//   wyrm cc --target=nvptx64-nvidia-cuda -march=sm_70 -S kernels.cl -o kernels.ptx
//   wyrm cc -O2 host.c -I$CUDA/include -L$CUDA/lib64 -lcuda -lnvrtc -lm -o host
//   ./host kernels.ptx twins.cu
#include <cuda.h>
#include <err.h>
#include <math.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 2048, TILE = 16, COUNT = SIDE * SIDE, RUNS = 20 };

static const char *const kernels[] = {"saxpy", "stencil", "square", "potential", "fraction"};
static const float tolerance = 1e-4f;

#define CHECK(call) check(call, #call)

static void check(CUresult result, const char *call) {
  const char *reason = "unknown error";
  if (result != CUDA_SUCCESS) {
    cuGetErrorString(result, &reason);
    errx(1, "%s: %s", call, reason);
  }
}

static char *read_text(const char *path) {
  FILE *file = fopen(path, "r");
  char *text = NULL;
  size_t size;
  if (!file || getdelim(&text, &size, '\0', file) < 0)
    err(1, "%s", path);
  fclose(file);
  return text;
}

// OpenCL lets division and square roots be a few ulps off, so the twins may be too.
static char *compile_twins(const char *path, CUdevice device) {
  int major, minor;
  CHECK(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  CHECK(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
  char architecture[64];
  snprintf(architecture, sizeof architecture, "-arch=compute_%d%d", major, minor);
  const char *options[] = {architecture, "-prec-div=false", "-prec-sqrt=false"};

  nvrtcProgram program;
  if (nvrtcCreateProgram(&program, read_text(path), path, 0, NULL, NULL))
    errx(1, "NVRTC cannot read %s", path);
  nvrtcResult failure = nvrtcCompileProgram(program, 3, options);
  size_t size;
  (failure ? nvrtcGetProgramLogSize : nvrtcGetPTXSize)(program, &size);
  char *text = malloc(size);
  (failure ? nvrtcGetProgramLog : nvrtcGetPTX)(program, text);
  if (failure)
    errx(1, "%s\n%s", nvrtcGetErrorString(failure), text);
  return text;
}

// Leaves the kernel's output in `results`, and returns its least time in milliseconds.
static float measure(CUmodule module, const char *name, CUdeviceptr in, float *results) {
  CUfunction kernel;
  CUdeviceptr out;
  CUevent start, end;
  CHECK(cuModuleGetFunction(&kernel, module, name));
  CHECK(cuMemAlloc(&out, sizeof(float[COUNT])));
  CHECK(cuMemsetD32(out, 0xffffffff, COUNT)); // A NaN, which equals no result.
  CHECK(cuEventCreate(&start, CU_EVENT_DEFAULT));
  CHECK(cuEventCreate(&end, CU_EVENT_DEFAULT));

  void *arguments[] = {&in, &out, &(int){SIDE}};
  float least = INFINITY, time;
  for (int run = 0; run < RUNS; run++) {
    CHECK(cuEventRecord(start, NULL));
    CHECK(cuLaunchKernel(kernel, SIDE / TILE, SIDE / TILE, 1, TILE, TILE, 1, 0, NULL, arguments, NULL));
    CHECK(cuEventRecord(end, NULL));
    CHECK(cuEventSynchronize(end));
    CHECK(cuEventElapsedTime(&time, start, end));
    least = fminf(least, time);
  }
  CHECK(cuMemcpyDtoH(results, out, sizeof(float[COUNT])));
  CHECK(cuMemFree(out));
  CHECK(cuEventDestroy(start));
  CHECK(cuEventDestroy(end));
  return least;
}

int main(int count, char **words) {
  if (count != 3)
    errx(2, "usage: host KERNELS.ptx TWINS.cu");
  CUdevice device;
  CUcontext context;
  CHECK(cuInit(0));
  CHECK(cuDeviceGet(&device, 0));
  CHECK(cuDevicePrimaryCtxRetain(&context, device));
  CHECK(cuCtxSetCurrent(context));

  CUmodule ours, twins;
  CHECK(cuModuleLoadData(&ours, read_text(words[1])));
  CHECK(cuModuleLoadData(&twins, compile_twins(words[2], device)));

  static float input[COUNT], found[COUNT], expected[COUNT];
  for (int i = 0; i < COUNT; i++)
    input[i] = drand48();
  CUdeviceptr in;
  CHECK(cuMemAlloc(&in, sizeof input));
  CHECK(cuMemcpyHtoD(in, input, sizeof input));

  int has_failed = 0;
  printf("%-12s%10s%10s%8s%8s\n", "kernel", "wyrm ms", "NVRTC ms", "ratio", "wrong");
  for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++) {
    float own = measure(ours, kernels[k], in, found), other = measure(twins, kernels[k], in, expected);
    int wrong = 0;
    for (int i = 0; i < COUNT; i++)
      wrong += !(fabsf(found[i] - expected[i]) <= tolerance * fabsf(expected[i]));
    printf("%-12s%10.3f%10.3f%7.2fx%8d\n", kernels[k], own, other, own / other, wrong);
    has_failed |= wrong > 0;
  }
  return has_failed;
}
