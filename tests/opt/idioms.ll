; test: loop-idiom,simplify,simplifycfg

@first = global [24 x i8] c"abcdefghijklmnopqrstuvwx"
@second = global [24 x i8] c"ABCDEFGHIJKLMNOPQRSTUVWX"

define i64 @fill(i3 %count) {
entry:
  %n = zext i3 %count to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i16, ptr @first, i64 %i
  store i16 257, ptr %p
  %next = add nsw i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ; check: memset
  ; check-not: phi
  ret i64 %next
}

define i64 @fill_downward(i3 %count) {
entry:
  %n = zext i3 %count to i64
  br label %loop
loop:
  %i = phi i64 [ %n, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i16, ptr @first, i64 %i
  store i16 257, ptr %p
  %next = add nsw i64 %i, -1
  %again = icmp sgt i64 %next, 2
  br i1 %again, label %loop, label %end
end:
  ; check: memset
  ; check-not: phi
  ret i64 %i
}

define i64 @fill_up_to_and_including(i3 %count) {
entry:
  %n = zext i3 %count to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i16, ptr @first, i64 %i
  store i16 257, ptr %p
  %next = add nsw i64 %i, 1
  %again = icmp sle i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ; check: memset
  ; check-not: phi
  ret i64 0
}

define i64 @bytes_differ(i3 %count) {
entry:
  %n = zext i3 %count to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i16, ptr @first, i64 %i
  store i16 1, ptr %p
  %next = add nsw i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ; check-not: memset
  ret i64 0
}

define i64 @every_other(i3 %count) {
entry:
  %n = zext i3 %count to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i16, ptr @first, i64 %i
  store i16 257, ptr %p
  %next = add nsw i64 %i, 2
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ; check-not: memset
  ret i64 0
}

define i64 @library_is_banned(i3 %count) "no-builtins" {
entry:
  %n = zext i3 %count to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i16, ptr @first, i64 %i
  store i16 257, ptr %p
  %next = add nsw i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ; check-not: memset
  ret i64 0
}

define i64 @fill_that_is_read(i3 %count) {
entry:
  %n = zext i3 %count to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i16, ptr @first, i64 %i
  store i16 257, ptr %p
  %x = load i16, ptr @first
  %next = add nsw i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ; check-not: memset
  ret i64 0
}

define i64 @copy(i3 %count) {
entry:
  %n = zext i3 %count to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i16, ptr @first, i64 %i
  %q = getelementptr i16, ptr @second, i64 %i
  %x = load i16, ptr %q
  store i16 %x, ptr %p
  %next = add nsw i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ; check: memcpy
  ; check-not: phi
  ret i64 0
}

define i64 @shift_down(i3 %count) {
entry:
  %n = zext i3 %count to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i16, ptr @first, i64 %i
  %q = getelementptr i8, ptr %p, i64 2
  %x = load i16, ptr %q
  store i16 %x, ptr %p
  %next = add nsw i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ; check: memmove
  ; check-not: phi
  ret i64 0
}

define i64 @smear_up(i3 %count) {
entry:
  %n = zext i3 %count to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i16, ptr @first, i64 %i
  %q = getelementptr i8, ptr %p, i64 2
  %x = load i16, ptr %p
  store i16 %x, ptr %q
  %next = add nsw i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ; check-not: llvm.mem
  ret i64 0
}

define i64 @only_counts(i3 %count) {
entry:
  %n = zext i3 %count to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i16, ptr @first, i64 %i
  %next = add nuw i64 %i, 3
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ; check-not: phi
  ret i64 %next
}

define i64 @may_never_end(i3 %count) {
entry:
  %n = zext i3 %count to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i16, ptr @first, i64 %i
  %next = add i64 %i, 2
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ; check: phi
  ret i64 0
}

define void @fill_with_gaps(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr i64, ptr %p, i64 %i
  store i32 0, ptr %place ; check-not: memset
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}
