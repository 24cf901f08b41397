; IR that is written out holds none of the intrinsics that only wyrm's back ends know.
; test: default<O2>
target triple = "aarch64-linux-gnu"

define i32 @dot(ptr %a, ptr %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %p = getelementptr i16, ptr %a, i64 %i
  %q = getelementptr i16, ptr %b, i64 %i
  %x = load i16, ptr %p ; check: load <
  %y = load i16, ptr %q
  %u = sext i16 %x to i32
  %v = sext i16 %y to i32
  %product = mul nsw i32 %u, %v ; check-not: llvm.wyrm
  %more = add i32 %sum, %product
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, 1024
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %more
}
