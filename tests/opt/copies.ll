; test: memcpyopt

declare void @produce(ptr captures(none)) memory(argmem: write)
declare void @keep(ptr)
declare void @inspect(ptr captures(none))

define void @chain(ptr noalias %a, ptr noalias %b, ptr noalias %c) {
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 32, i1 false)
  %part = getelementptr i8, ptr %b, i64 8
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %part, i64 24, i1 false) ; check: getelementptr i8, ptr %0, i64 8
  ret void
}

define void @chain_whose_source_changes(ptr noalias %a, ptr noalias %b, ptr noalias %c) {
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 32, i1 false)
  store i8 0, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 32, i1 false) ; check: memcpy..%2, ptr..%1,
  ret void
}

define void @chain_that_may_overlap(ptr %a, ptr noalias %b, ptr %c) {
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 32, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 32, i1 false) ; check: memcpy..%2, ptr..%1,
  ret void
}

define void @copy_of_a_fill(ptr %b, ptr %c) {
  call void @llvm.memset.p0.i64(ptr %b, i8 7, i64 32, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 32, i1 false) ; check: memset..%1, i8 7
  ret void
}

define void @copy_of_more_than_a_fill(ptr %b, ptr %c) {
  call void @llvm.memset.p0.i64(ptr %b, i8 7, i64 31, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 32, i1 false) ; check: memcpy
  ret void
}

define void @call_slot(ptr noalias writable dead_on_unwind sret([32 x i8]) %result) {
  %temporary = alloca [32 x i8], align 1
  call void @produce(ptr %temporary) ; check: @produce(ptr %0)
  call void @llvm.memcpy.p0.p0.i64(ptr %result, ptr %temporary, i64 32, i1 false) ; check-not: memcpy
  ret void
}

define void @call_slot_seen_after_unwinding(ptr noalias writable sret([32 x i8]) %result) {
  %temporary = alloca [32 x i8], align 1
  call void @produce(ptr %temporary)
  call void @llvm.memcpy.p0.p0.i64(ptr %result, ptr %temporary, i64 32, i1 false) ; check: memcpy
  ret void
}

define void @call_slot_less_aligned(ptr noalias writable dead_on_unwind sret([32 x i8]) %result) {
  %temporary = alloca [32 x i8], align 16
  call void @produce(ptr %temporary)
  call void @llvm.memcpy.p0.p0.i64(ptr %result, ptr %temporary, i64 32, i1 false) ; check: memcpy
  ret void
}

define i8 @call_slot_read_between(ptr noalias writable dead_on_unwind dereferenceable(32) %result) {
  %temporary = alloca [32 x i8], align 1
  call void @produce(ptr %temporary)
  %old = load i8, ptr %result
  call void @llvm.memcpy.p0.p0.i64(ptr %result, ptr %temporary, i64 32, i1 false) ; check: memcpy
  ret i8 %old
}

define void @call_slot_whose_address_is_kept(ptr noalias writable dead_on_unwind sret([32 x i8]) %result) {
  %temporary = alloca [32 x i8], align 1
  call void @keep(ptr %temporary)
  call void @llvm.memcpy.p0.p0.i64(ptr %result, ptr %temporary, i64 32, i1 false) ; check: memcpy
  call void @keep(ptr null)
  ret void
}

define void @stack_move() {
  %to = alloca [32 x i8]
  %from = alloca [32 x i8]
  store i8 1, ptr %from
  call void @inspect(ptr %from)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 32, i1 false) ; check-not: memcpy
  call void @inspect(ptr %to)
  ret void
}

define void @stack_move_whose_source_lives_on() {
  %to = alloca [32 x i8]
  %from = alloca [32 x i8]
  call void @inspect(ptr %from)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 32, i1 false) ; check: memcpy
  call void @inspect(ptr %to)
  call void @inspect(ptr %from)
  ret void
}

define void @stack_move_in_a_loop(i1 %c) {
entry:
  %to = alloca [32 x i8]
  %from = alloca [32 x i8]
  br label %loop
loop:
  call void @inspect(ptr %from)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 32, i1 false) ; check: memcpy
  call void @inspect(ptr %to)
  br i1 %c, label %loop, label %end
end:
  ret void
}
