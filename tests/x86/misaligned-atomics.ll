; test: x86-64
; An access that may span two cache lines is not atomic by itself.

define i64 @misaligned(ptr %p) {
  ; check: __atomic_store
  ; check: __atomic_compare_exchange
  ; check: __atomic_load
  store atomic i64 1, ptr %p release, align 4
  %old = atomicrmw add ptr %p, i64 2 seq_cst, align 4
  %new = load atomic i64, ptr %p acquire, align 4
  ret i64 %new
}
