; A load is forwarded past a write only if the two cannot overlap.
; test: simplify

declare void @unknown()
declare void @reads(ptr) memory(read)
declare void @borrows(ptr captures(none))
declare void @keeps(ptr)

define i32 @other_offset(ptr %p) {
  store i32 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 4
  store i32 2, ptr %q
  call void @reads(ptr %p)
  %r = load i32, ptr %p
  ret i32 %r ; check: ret i32 1
}

define i32 @overlapping_offset(ptr %p) {
  store i32 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 3
  store i32 2, ptr %q
  %r = load i32, ptr %p ; check: load
  ret i32 %r
}

define i32 @restrict(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r ; check: ret i32 1
}

define i32 @other_field(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store i32 2, ptr %q, !tbaa !5
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r ; check: ret i32 1
}

define i32 @characters(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store i8 2, ptr %q, !tbaa !6
  %r = load i32, ptr %p, !tbaa !4 ; check: load
  ret i32 %r
}

define i32 @lent() {
  %x = alloca i32
  call void @borrows(ptr %x)
  store i32 1, ptr %x
  call void @unknown()
  %r = load i32, ptr %x
  ret i32 %r ; check: ret i32 1
}

define i32 @escaped() {
  %x = alloca i32
  call void @keeps(ptr %x)
  store i32 1, ptr %x
  call void @unknown()
  %r = load i32, ptr %x ; check: load
  ret i32 %r
}

define i32 @across_a_fence(ptr %p) {
  store i32 1, ptr %p
  fence acquire
  %r = load i32, ptr %p ; check: load
  ret i32 %r
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"pair", !2, i64 0, !2, i64 4}
!4 = !{!3, !2, i64 0}
!5 = !{!3, !2, i64 4}
!6 = !{!1, !1, i64 0}

; Any call may lead back to the `setjmp`, with other contents.
declare i32 @setjmp(ptr) returns_twice
declare noalias ptr @fresh()
define i32 @after_setjmp(ptr %buffer) {
  %p = call ptr @fresh()
  store i32 1, ptr %p
  %again = call i32 @setjmp(ptr %buffer)
  %v = load i32, ptr %p ; check: load i32
  store i32 2, ptr %p
  ret i32 %v
}

; A load that may be poison cannot stand for one that is not, even by way of a phi.
define i8 @range_through_a_phi(ptr %p, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = load i8, ptr %p, !range !{i8 0, i8 2}
  br label %join
right:
  %b = load i8, ptr %p, !range !{i8 0, i8 2}
  br label %join
join:
  %promised = load i8, ptr %p, !range !{i8 0, i8 2}
  %plain = load i8, ptr %p
  ret i8 %plain ; check-not: !range
}
