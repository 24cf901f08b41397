; What the standard library of C++ leaves after inlining.
; test: default<O2>

define internal ptr @min(ptr %a, ptr %b) {
  %x = load i8, ptr %a
  %y = load i8, ptr %b
  %less = icmp slt i8 %y, %x
  %r = select i1 %less, ptr %b, ptr %a
  ret ptr %r
}

define i8 @least_by_reference(i8 %x, i8 %y) {
  %a = alloca i8 ; check-not: alloca
  %b = alloca i8
  store i8 %x, ptr %a
  store i8 %y, ptr %b
  %p = call ptr @min(ptr %a, ptr %b)
  %r = load i8, ptr %p
  ret i8 %r
}

define linkonce_odr i8 @first_of(i8 %x, ...) {
  ret i8 %x
}

define i8 @ignores_the_rest(i8 %x) {
  %r = call i8 (i8, ...) @first_of(i8 %x, i32 5) ; check-not: call
  ret i8 %r
}

define linkonce_odr void @starts(ptr %list, ...) {
  call void @llvm.va_start(ptr %list)
  ret void
}

define void @reads_the_rest(ptr %list) {
  call void (ptr, ...) @starts(ptr %list, i32 5) ; check: @starts
  ret void
}

define internal i8 @member(i32 %index, i8 %x, i8 %y, i8 %z) {
  %is_x = icmp eq i32 %index, 0
  br i1 %is_x, label %first, label %other
first:
  %p = udiv i8 100, %x
  ret i8 %p
other:
  %is_y = icmp eq i32 %index, 1
  br i1 %is_y, label %second, label %third
second:
  %q = udiv i8 100, %y
  ret i8 %q
third:
  %r = udiv i8 100, %z
  ret i8 %r
}

; The loop has many blocks, but its counter decides every branch.
define i8 @over_the_axes(i8 %x, i8 %y) {
start:
  br label %loop
loop:
  %axis = phi i32 [ 0, %start ], [ %next, %loop ] ; check-not: phi
  %sum = phi i8 [ 0, %start ], [ %more, %loop ]
  %a = call i8 @member(i32 %axis, i8 %x, i8 %y, i8 %x)
  %b = call i8 @member(i32 %axis, i8 %y, i8 %a, i8 %x)
  %c = call i8 @member(i32 %axis, i8 %b, i8 %x, i8 %y)
  %more = add i8 %sum, %c
  %next = add i32 %axis, 1
  %again = icmp ult i32 %next, 3
  br i1 %again, label %loop, label %end
end:
  ret i8 %more
}

@literal = private constant [4 x i8] c"abc\00"
declare i64 @strlen(ptr)
declare void @grow(ptr, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)

; It is too large to inline, unless the text is known to be short.
define linkonce_odr i64 @construct(ptr %text) {
  %n = call i64 @strlen(ptr %text)
  %is_long = icmp ugt i64 %n, 15
  br i1 %is_long, label %long, label %short
long:
  call void @grow(ptr %text, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0)
  call void @grow(ptr %text, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1)
  call void @grow(ptr %text, i64 2, i64 2, i64 2, i64 2, i64 2, i64 2, i64 2, i64 2, i64 2, i64 2, i64 2, i64 2, i64 2, i64 2, i64 2)
  ret i64 0
short:
  ret i64 %n
}

define i64 @from_a_literal() {
  %r = call i64 @construct(ptr @literal)
  ret i64 %r ; check: ret i64 3
}
