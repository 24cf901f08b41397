; test: separate-offsets,simplify
target triple = "nvptx64-nvidia-cuda"

@tile = addrspace(3) global [16 x [16 x i32]] poison

define i32 @rows_share_their_column(i64 %x) {
  %p = getelementptr inbounds [16 x [16 x i32]], ptr addrspace(3) @tile, i64 0, i64 1, i64 %x
  %q = getelementptr inbounds [16 x [16 x i32]], ptr addrspace(3) @tile, i64 0, i64 2, i64 %x
  %a = load i32, ptr addrspace(3) %p
  %b = load i32, ptr addrspace(3) %q
  %sum = add i32 %a, %b
  ret i32 %sum
  ; check: ptr addrspace(3) @tile, i64 %
  ; check: = getelementptr i8, ptr addrspace(3) %.., i64 64
  ; check: = getelementptr i8, ptr addrspace(3) %.., i64 128
  ; check-not: inbounds
}

define ptr @an_offset_that_is_last_stays(ptr %p, i64 %x) {
  %element = getelementptr inbounds i32, ptr %p, i64 %x
  %next = getelementptr inbounds i8, ptr %element, i64 4
  ret ptr %next
  ; check: getelementptr inbounds i8, ptr %.., i64 4
}
