// The work-item functions for kernels that clang compiles, since libclc's do not follow the layout
// of hidden arguments in code object v5, and some are missing for PTX.
#define PICK(d, name) (d == 0 ? name##x() : d == 1 ? name##y() : name##z())
#ifdef __AMDGPU__
#define HIDDEN(type, at) ((constant type *)((constant char *)__builtin_amdgcn_implicitarg_ptr() + at))
#define get_local_id(d) ((size_t)PICK((d), __builtin_amdgcn_workitem_id_))
#define get_group_id(d) ((size_t)PICK((d), __builtin_amdgcn_workgroup_id_))
#define get_num_groups(d) ((size_t)HIDDEN(uint, 0)[d])
#define get_local_size(d) ((size_t)HIDDEN(ushort, 12)[d])
#define get_global_offset(d) HIDDEN(size_t, 40)[d]
#define get_work_dim() ((uint)*HIDDEN(ushort, 64))
#else
#define get_local_id(d) ((size_t)(uint)PICK((d), __nvvm_read_ptx_sreg_tid_))
#define get_group_id(d) ((size_t)(uint)PICK((d), __nvvm_read_ptx_sreg_ctaid_))
#define get_num_groups(d) ((size_t)(uint)PICK((d), __nvvm_read_ptx_sreg_nctaid_))
#define get_local_size(d) ((size_t)(uint)PICK((d), __nvvm_read_ptx_sreg_ntid_))
#define get_global_offset(d) ((size_t)0)
#define get_work_dim() (get_global_size(2) > 1 ? 3u : get_global_size(1) > 1 ? 2u : 1u)
#endif
#define get_global_size(d) (get_num_groups(d) * get_local_size(d))
#define get_global_id(d) (get_group_id(d) * get_local_size(d) + get_local_id(d) + get_global_offset(d))

// libclc leaves these to NVIDIA's libdevice, or gets them wrong.
#ifdef __NVPTX__
#define atom_add(p, x) __sync_fetch_and_add(p, x)
#define atomic_inc(p) atomic_add(p, 1)
#define atomic_dec(p) atomic_sub(p, 1)
int __nv_isinff(float x) { return __builtin_isinf(x); }
int __nv_isinfd(double x) { return __builtin_isinf(x); }
float __nv_sqrtf(float x) { return __builtin_sqrtf(x); }
double __nv_sqrt(double x) { return __builtin_sqrt(x); }
float __nv_rsqrtf(float x) { return __nvvm_rsqrt_approx_f(x); }
float __nv_logf(float x) { return __nvvm_lg2_approx_f(x) * M_LN2_F; }
double __nv_log(double x) {
  double y = __nv_logf(x);
  for (int step = 0; step < 2; step++)
    y += x * exp(-y) - 1;
  return y;
}
#endif
