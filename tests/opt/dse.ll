; test: dse

declare void @unknown()
declare void @use(ptr)

define void @overwritten(ptr %p) {
  store i8 1, ptr %p ; check-not: store i8
  store i32 2, ptr %p
  ret void
}

define void @partly_overwritten(ptr %p) {
  store i32 1, ptr %p ; check: store i32
  store i8 2, ptr %p
  ret void
}

define void @maybe_read(ptr %p) {
  store i8 1, ptr %p ; check: store i8 1
  call void @unknown()
  store i8 2, ptr %p
  ret void
}

define void @out_of_scope() {
  %x = alloca i8
  call void @use(ptr %x)
  store i8 1, ptr %x ; check-not: store
  ret void
}

declare void @free(ptr)
declare noalias ptr @malloc(i64)
declare void @leave() nounwind noreturn
declare i32 @personality(...)

define void @overwritten_on_both_paths(ptr %p, i1 %c) {
  store i8 1, ptr %p ; check-not: store i8 1
  br i1 %c, label %a, label %b
a:
  store i8 2, ptr %p
  ret void
b:
  store i16 3, ptr %p
  ret void
}

define void @overwritten_on_one_path(ptr %p, i1 %c) {
  store i8 1, ptr %p ; check: store i8 1
  br i1 %c, label %a, label %b
a:
  store i8 2, ptr %p
  ret void
b:
  ret void
}

define void @overwritten_in_halves(ptr %p) {
  store i32 1, ptr %p ; check-not: store i32
  %high = getelementptr i8, ptr %p, i64 2
  store i16 2, ptr %high
  store i16 3, ptr %p
  ret void
}

define void @fill_loses_both_ends(ptr %p) {
  call void @llvm.memset.p0.i64(ptr align 16 %p, i8 0, i64 64, i1 false) ; check: getelementptr i8, ptr %0, i64 8
  %last = getelementptr i8, ptr %p, i64 48 ; check: memset..align 8..i64 40
  store i128 2, ptr %last
  store i64 3, ptr %p
  ret void
}

define i8 @fill_keeps_what_is_read(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 32, i1 false) ; check: memset..i64 8,
  %x = load i8, ptr %p
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 32, i1 false)
  ret i8 %x
}

define i8 @read_in_the_next_round(i1 %c) {
entry:
  %x = alloca i8
  br label %loop
loop:
  %old = load i8, ptr %x
  store i8 1, ptr %x ; check: store i8 1
  br i1 %c, label %loop, label %end
end:
  ret i8 %old
}

define void @next_round_writes_elsewhere(ptr %p, ptr %end) {
entry:
  br label %loop
loop:
  %q = phi ptr [ %p, %entry ], [ %next, %again ]
  store i8 0, ptr %q
  %done = icmp eq ptr %q, %end
  br i1 %done, label %exit, label %again
again:
  store i8 1, ptr %q ; check: store i8 1
  %next = getelementptr i8, ptr %q, i64 1
  br label %loop
exit:
  ret void
}

define void @freed(ptr %p) {
  store i8 1, ptr %p ; check-not: store
  call void @free(ptr %p)
  ret void
}

define ptr @allocation_that_is_returned() {
  %p = call ptr @malloc(i64 4)
  store i8 1, ptr %p ; check: store
  ret ptr %p
}

define void @dead_on_unwind(ptr noalias dead_on_unwind %p) {
  store i8 1, ptr %p ; check-not: store i8 1
  call void @unknown()
  store i8 2, ptr %p
  ret void
}

define void @seen_after_unwinding(ptr noalias %p) {
  store i8 1, ptr %p ; check: store i8 1
  call void @unknown()
  store i8 2, ptr %p
  ret void
}

define i8 @seen_by_own_handler(ptr noalias dead_on_unwind %p) personality ptr @personality {
  store i8 1, ptr %p ; check: store i8 1
  invoke void @unknown() to label %fine unwind label %pad
fine:
  store i8 2, ptr %p
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  %x = load i8, ptr %p
  ret i8 %x
}

define void @seen_after_longjmp(ptr noalias %p, i1 %c) {
  store i8 1, ptr %p ; check: store i8 1
  br i1 %c, label %fail, label %fine
fail:
  call void @leave()
  unreachable
fine:
  store i8 2, ptr %p
  ret void
}

define void @stored_back(ptr %p, ptr %q) {
  %x = load i32, ptr %p, align 4
  store i32 %x, ptr %q, align 4 ; check: store i32 %3, ptr %1
  store i32 %x, ptr %p, align 4 ; check-not: store i32 %3, ptr %0
  ret void
}

define void @stored_back_over_a_partial_overlap(ptr %p, ptr %q) {
  %x = load i32, ptr %p, align 4
  store i32 %x, ptr %q, align 2
  store i32 %x, ptr %p, align 4 ; check: store i32 %3, ptr %0
  ret void
}
