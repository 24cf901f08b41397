// What differs between targets: work-items, barriers and the hardware's approximations.

DEVICE() size_t get_local_id(uint d) { return AXIS(ON_DEVICE("amdgcn.workitem.id", "nvvm.read.ptx.sreg.tid"), d, 0); }
DEVICE() size_t get_group_id(uint d) { return AXIS(ON_DEVICE("amdgcn.workgroup.id", "nvvm.read.ptx.sreg.ctaid"), d, 0); }

DEVICE() size_t get_enqueued_local_size(uint d) {
#ifdef __NVPTX__
  return AXIS("nvvm.read.ptx.sreg.ntid", d, 1);
#elif __CODE_OBJECT_VERSION__ >= 5
  return d < 3 ? HIDDEN(ushort, 12)[d] : 1;
#else
  return d < 3 ? PACKET(ushort, 4)[d] : 1;
#endif
}

DEVICE() size_t get_local_size(uint d) {
#if defined __NVPTX__ || defined __UNIFORM_WORK_GROUP_SIZE__
  return get_enqueued_local_size(d);
#else
  uint full = get_enqueued_local_size(d);
  return min(full, (uint)get_global_size(d) - (uint)get_group_id(d) * full);
#endif
}

DEVICE() size_t get_num_groups(uint d) {
#ifdef __NVPTX__
  return AXIS("nvvm.read.ptx.sreg.nctaid", d, 1);
#elif __CODE_OBJECT_VERSION__ >= 5 && defined __UNIFORM_WORK_GROUP_SIZE__
  return d < 3 ? HIDDEN(uint, 0)[d] : 1;
#else
  return ((uint)get_global_size(d) - 1) / (uint)get_enqueued_local_size(d) + 1;
#endif
}

// AMD's grids have under 2^32 work-items along each axis, and NVIDIA's may have more.
DEVICE() size_t get_global_size(uint d) {
#ifdef __NVPTX__
  return get_num_groups(d) * get_local_size(d);
#elif __CODE_OBJECT_VERSION__ >= 5 && defined __UNIFORM_WORK_GROUP_SIZE__
  return (uint)get_num_groups(d) * (uint)get_local_size(d);
#else
  return d < 3 ? PACKET(uint, 12)[d] : 1;
#endif
}

DEVICE() size_t get_global_offset(uint d) {
#ifdef __NVPTX__
  return 0;
#else
  return d < 3 ? HIDDEN(size_t, (__CODE_OBJECT_VERSION__ >= 5 ? 40 : 0))[d] : 0;
#endif
}

DEVICE() size_t get_global_id(uint d) {
  ON_DEVICE(uint, size_t) group = get_group_id(d), size = get_enqueued_local_size(d), item = get_local_id(d);
  return group * size + item + get_global_offset(d);
}

// CUDA's launches always have three dimensions, so there the last that is in use counts.
DEVICE() uint get_work_dim(void) {
#ifdef __NVPTX__
  return get_global_size(2) > 1 ? 3 : get_global_size(1) > 1 ? 2 : 1;
#elif __CODE_OBJECT_VERSION__ >= 5
  return *HIDDEN(ushort, 64);
#else
  return *PACKET(ushort, 2) & 3;
#endif
}

EACH() size_t get_local_linear_id(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

EACH() size_t get_global_linear_id(void) {
  size_t z = get_global_id(2) - get_global_offset(2), y = get_global_id(1) - get_global_offset(1);
  return (z * get_global_size(1) + y) * get_global_size(0) + get_global_id(0) - get_global_offset(0);
}

// NVIDIA's barrier orders memory by itself.
DEVICE() void barrier(uint flags) {
#ifdef __NVPTX__
  __intrinsic("nvvm.barrier.cta.sync.aligned.all", (void)0, 0);
#else
  __group_fence(__ATOMIC_RELEASE);
  __intrinsic("amdgcn.s.barrier", (void)0);
  __group_fence(__ATOMIC_ACQUIRE);
#endif
}

EACH() void work_group_barrier(uint flags) { barrier(flags); }

// Programs use this to publish results to other groups, as they use CUDA's __threadfence.
DEVICE() void mem_fence(uint flags) {
  if (flags & CLK_GLOBAL_MEM_FENCE)
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
  else
    __group_fence(__ATOMIC_SEQ_CST);
}

DEVICE() void read_mem_fence(uint flags) { mem_fence(flags); }
DEVICE() void write_mem_fence(uint flags) { mem_fence(flags); }

// The number of the address space that a generic pointer is in: private 0, global 1 and local 3.
DEVICE() uint __space_of(charIn pointer) {
  if (INTRINSIC(bool, ON_DEVICE("amdgcn.is.shared", "nvvm.isspacep.shared"), pointer))
    return 3;
  return !INTRINSIC(bool, ON_DEVICE("amdgcn.is.private", "nvvm.isspacep.local"), pointer);
}

DEVICE(float) T native_recip(T x) { return INTRINSIC(T, ON_DEVICE("amdgcn.rcp", "nvvm.rcp.approx.ftz.f"), x); }
DEVICE(float) T native_sqrt(T x) { return INTRINSIC(T, ON_DEVICE("amdgcn.sqrt", "nvvm.sqrt.approx.f"), x); }
DEVICE(float) T native_rsqrt(T x) { return INTRINSIC(T, ON_DEVICE("amdgcn.rsq", "nvvm.rsqrt.approx.f"), x); }
DEVICE(float) T native_exp2(T x) { return INTRINSIC(T, ON_DEVICE("amdgcn.exp2", "nvvm.ex2.approx"), x); }
DEVICE(float) T native_log2(T x) { return INTRINSIC(T, ON_DEVICE("amdgcn.log", "nvvm.lg2.approx.f"), x); }

// AMD's angles are in turns.
DEVICE(float) T native_sin(T x) {
  return ON_DEVICE(INTRINSIC(T, "amdgcn.sin", x * (T)(M_1_PI / 2)), INTRINSIC(T, "nvvm.sin.approx.f", x));
}

DEVICE(float) T native_cos(T x) {
  return ON_DEVICE(INTRINSIC(T, "amdgcn.cos", x * (T)(M_1_PI / 2)), INTRINSIC(T, "nvvm.cos.approx.f", x));
}

EACH(float) T native_tan(T x) { return native_divide(native_sin(x), native_cos(x)); }
EACH(float) T native_divide(T x, T y) { return x * native_recip(y); }
EACH(float) T native_exp(T x) { return native_exp2(x * HIGH(LOG2E)); }
EACH(float) T native_exp10(T x) { return native_exp2(x * HIGH(LOG2_10)); }
EACH(float) T native_log(T x) { return native_log2(x) * HIGH(LN2); }
EACH(float) T native_log10(T x) { return native_log2(x) * HIGH(LOG10_2); }
EACH(float) T native_powr(T x, T y) { return native_exp2(y * native_log2(x)); }
