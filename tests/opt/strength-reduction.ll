; An address that needs a multiplication becomes a pointer that each round advances.
; test: loop-reduce

@cells = constant [9 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9]

; The sum of a[i * width] + a[i * width + 1].
define i32 @columns(i2 %choice) {
entry:
  %width = zext i2 %choice to i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ] ; check: phi ptr
  %total = phi i32 [ 0, %entry ], [ %both, %loop ]
  %row = mul nsw i32 %i, %width ; check-not: mul nsw
  %index = sext i32 %row to i64
  %first = getelementptr i32, ptr @cells, i64 %index
  %a = load i32, ptr %first
  %beside = add nsw i32 %row, 1
  %other = sext i32 %beside to i64
  %second = getelementptr i32, ptr @cells, i64 %other
  %b = load i32, ptr %second
  %one = add i32 %total, %a
  %both = add i32 %one, %b
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %next, 3
  br i1 %more, label %loop, label %end
end:
  ret i32 %both
}
; run: @columns(3) == 27

define i32 @may_wrap(ptr %a, i32 %width) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ] ; check-not: phi ptr
  %row = mul i32 %i, %width
  %index = sext i32 %row to i64
  %place = getelementptr i32, ptr %a, i64 %index
  %value = load i32, ptr %place
  %next = add nsw i32 %i, 1
  %more = icmp ne i32 %value, 0
  br i1 %more, label %loop, label %end
end:
  ret i32 %i
}

define void @advanced_after_its_last_use(ptr %start, ptr %stop) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %next = getelementptr i8, ptr %p, i64 1
  %more = icmp ne ptr %next, %stop
  store i8 1, ptr %p ; check: store i8
  br i1 %more, label %loop, label %end ; check: getelementptr
end:
  ret void
}
