; A load takes what the round before it stored from a phi, and the store stays.
; test: loop-load-elim

@cells = global [8 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8]

; a[i + 1] += a[i]
define i32 @prefix_sums() {
entry:
  br label %loop ; check: load i32
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ] ; check: phi i32
  %next = add i64 %i, 1
  %here = getelementptr i32, ptr @cells, i64 %i
  %there = getelementptr i32, ptr @cells, i64 %next
  %a = load i32, ptr %here
  %b = load i32, ptr %there
  %sum = add i32 %a, %b
  store i32 %sum, ptr %there ; check: store i32
  %more = icmp ne i64 %next, 7
  br i1 %more, label %loop, label %end
end:
  ret i32 %sum
}
; run: @prefix_sums() == 36

; *total += a[i], where total may be one of the a[i].
define void @accumulate(ptr %total, ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ] ; check: phi i32
  %place = getelementptr i32, ptr %a, i64 %i
  %term = load i32, ptr %place
  %old = load i32, ptr %total
  %sum = add i32 %old, %term
  store i32 %sum, ptr %total
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @overwritten(ptr %total, ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ] ; check-not: phi i32
  %old = load i32, ptr %total
  %sum = add i32 %old, 1
  store i32 %sum, ptr %total
  %place = getelementptr i32, ptr %a, i64 %i
  store i32 0, ptr %place
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @stored_only_sometimes(ptr %total, i1 %keeps, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ] ; check-not: phi i32
  %old = load i32, ptr %total
  %sum = add i32 %old, 1
  br i1 %keeps, label %keep, label %latch
keep:
  store i32 %sum, ptr %total
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}
