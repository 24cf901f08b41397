// Atomic operations, and copies by a whole work-group.

EACH(words) T atomic_add(TAtomic p, T x) { return __atomic_fetch_add(p, x, __ATOMIC_RELAXED); }
EACH(words) T atomic_sub(TAtomic p, T x) { return __atomic_fetch_sub(p, x, __ATOMIC_RELAXED); }
EACH(words) T atomic_min(TAtomic p, T x) { return __atomic_fetch_min(p, x, __ATOMIC_RELAXED); }
EACH(words) T atomic_max(TAtomic p, T x) { return __atomic_fetch_max(p, x, __ATOMIC_RELAXED); }
EACH(words) T atomic_and(TAtomic p, T x) { return __atomic_fetch_and(p, x, __ATOMIC_RELAXED); }
EACH(words) T atomic_or(TAtomic p, T x) { return __atomic_fetch_or(p, x, __ATOMIC_RELAXED); }
EACH(words) T atomic_xor(TAtomic p, T x) { return __atomic_fetch_xor(p, x, __ATOMIC_RELAXED); }
EACH(words) T atomic_inc(TAtomic p) { return atomic_add(p, 1); }
EACH(words) T atomic_dec(TAtomic p) { return atomic_add(p, -1); }
EACH(words) T atomic_xchg(TAtomic p, T x) { return __atomic_exchange_n(p, x, __ATOMIC_RELAXED); }

EACH(float) T atomic_xchg(TAtomic p, T x) {
  __atomic_exchange(p, &x, &x, __ATOMIC_RELAXED);
  return x;
}

EACH(words) T atomic_cmpxchg(TAtomic p, T expected, T x) {
  __atomic_compare_exchange_n(p, &expected, x, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

// The names from OpenCL 1.0's extensions, and from those for 64 bits.
EACH(words) T atom_add(TAtomic p, T x) { return atomic_add(p, x); }
EACH(words) T atom_sub(TAtomic p, T x) { return atomic_sub(p, x); }
EACH(words) T atom_min(TAtomic p, T x) { return atomic_min(p, x); }
EACH(words) T atom_max(TAtomic p, T x) { return atomic_max(p, x); }
EACH(words) T atom_and(TAtomic p, T x) { return atomic_and(p, x); }
EACH(words) T atom_or(TAtomic p, T x) { return atomic_or(p, x); }
EACH(words) T atom_xor(TAtomic p, T x) { return atomic_xor(p, x); }
EACH(words) T atom_inc(TAtomic p) { return atomic_inc(p); }
EACH(words) T atom_dec(TAtomic p) { return atomic_dec(p); }
EACH(words) T atom_xchg(TAtomic p, T x) { return atomic_xchg(p, x); }
EACH(words) T atom_cmpxchg(TAtomic p, T expected, T x) { return atomic_cmpxchg(p, expected, x); }

// Each work-item copies its share at once, and the wait is a barrier. The stride is on the global side.
WHOLE(numbers) event_t async_work_group_strided_copy(TOut to, TIn from, size_t count, size_t stride, event_t event) {
  bool gathers = _Generic(to, local T *: true, volatile local T *: true, default: false);
  size_t items = get_local_size(0) * get_local_size(1) * get_local_size(2);
  for (size_t i = get_local_linear_id(); i < count; i += items)
    to[gathers ? i : i * stride] = from[gathers ? i * stride : i];
  return event;
}

WHOLE(numbers) event_t async_work_group_copy(TOut to, TIn from, size_t count, event_t event) {
  return async_work_group_strided_copy(to, from, count, 1, event);
}

EACH() void wait_group_events(int count, event_tIn events) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
WHOLE(numbers) void prefetch(TIn p, size_t count) {}
