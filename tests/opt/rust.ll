; What rustc's IR needs: iterators, references that promise much, and layers of inline functions.
; test: default<O2>

declare void @opaque(ptr)
declare void @precondition()

; Each step of an iterator tests its reference against null.
define i32 @first_zero(ptr nonnull %start, ptr %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %more ]
  %done = icmp eq ptr %p, %end
  %item = select i1 %done, ptr null, ptr %p
  %none = icmp eq ptr %item, null ; check-not: null
  br i1 %none, label %out, label %more
more:
  %next = getelementptr inbounds i8, ptr %p, i64 4
  %x = load i32, ptr %p
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %out, label %loop
out:
  %r = phi i32 [ 0, %loop ], [ 1, %more ]
  ret i32 %r
}

; Nothing says so of the first pointer here.
define i64 @may_start_at_null(ptr %start, i64 %n) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %next = getelementptr inbounds i8, ptr %p, i64 %n
  call void @opaque(ptr %p)
  %none = icmp eq ptr %p, null ; check: icmp eq ptr .., null
  br i1 %none, label %out, label %loop
out:
  ret i64 0
}

; Threading the null into a copy of the block must not make the phi that is left speak for both.
define i32 @null_in_a_copy(i1 %a, i1 %b) {
entry:
  %object = alloca i32
  store volatile i32 0, ptr %object
  br i1 %a, label %some, label %first
some:
  br label %first
first:
  %p = phi ptr [ null, %entry ], [ %object, %some ]
  %k = phi i1 [ true, %entry ], [ %b, %some ]
  br i1 %k, label %left, label %right
left:
  store volatile i32 1, ptr %object
  br label %second
right:
  store volatile i32 2, ptr %object
  br label %second
second:
  %none = icmp eq ptr %p, null
  br i1 %none, label %no, label %yes
no:
  store volatile i32 3, ptr %object
  ret i32 0
yes:
  ret i32 1
}
; run: @null_in_a_copy(0, 0) == 0
; run: @null_in_a_copy(1, 1) == 1

; What a shared reference points to does not change, whoever else is given it.
define i32 @shared_reference(ptr noalias readonly %p) {
  %a = load i32, ptr %p
  call void @opaque(ptr %p)
  %b = load i32, ptr %p
  %r = sub i32 %a, %b
  ret i32 %r ; check: ret i32 0
}

define i32 @unique_reference(ptr noalias %p) {
  %a = load i32, ptr %p
  call void @opaque(ptr %p)
  %b = load i32, ptr %p
  %r = sub i32 %a, %b
  ret i32 %r ; check: sub i32
}

define i32 @unchecked(i1 %is_none) {
entry:
  br i1 %is_none, label %never, label %out
never:
  call void @llvm.assume(i1 false)
  call void @precondition() ; check-not: @precondition
  unreachable
out:
  ret i32 1
}

define i32 @match_on_order(i4 %a, i4 %b) {
entry:
  %order = call i8 @llvm.ucmp.i8.i4(i4 %a, i4 %b) ; check-not: ucmp
  switch i8 %order, label %never [ i8 2, label %rest  i8 -1, label %less  i8 0, label %rest  i8 1, label %rest ]
never:
  unreachable
less:
  ret i32 5
rest:
  ret i32 9
}

define i1 @length_has_a_range(i64 range(i64 0, 1024) %length) {
  %r = icmp slt i64 %length, 0
  ret i1 %r ; check: ret i1 false
}

define internal i32 @sum_of_three(ptr noalias readonly %start) inlinehint {
entry:
  %end = getelementptr inbounds i8, ptr %start, i64 12
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %more ]
  %sum = phi i32 [ 0, %entry ], [ %new, %more ]
  %done = icmp eq ptr %p, %end
  br i1 %done, label %out, label %more
more:
  %x = load i32, ptr %p
  %new = add i32 %sum, %x
  %next = getelementptr inbounds i8, ptr %p, i64 4
  br label %loop
out:
  ret i32 %sum
}

define i32 @array_becomes_registers(i32 %a) {
  %array = alloca [3 x i32] ; check-not: alloca
  store [3 x i32] [i32 1, i32 2, i32 3], ptr %array
  store i32 %a, ptr %array
  %r = call i32 @sum_of_three(ptr %array)
  ret i32 %r ; check: add i32 %0, 5
}

; The promise about `%limit` is gone once this is copied into a loop, so its load must move first.
define internal void @clamp_all(ptr noalias %items, i64 %n, ptr noalias readonly %limit) inlinehint {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i64, ptr %limit
  %p = getelementptr i64, ptr %items, i64 %i
  store volatile i64 %x, ptr %p
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %out
out:
  ret void
}

define void @hoists_before_inlining(ptr %items, i64 %n, ptr %limit) {
entry:
  br label %again
again:
  call void @clamp_all(ptr %items, i64 %n, ptr %limit) ; check: load i64
  br label %again ; check: phi i64
}

@table = private constant { i64, ptr } { i64 0, ptr @closure }

define internal i32 @call_through(ptr %table, i32 %x) {
  %slot = getelementptr inbounds i8, ptr %table, i64 8
  %function = load ptr, ptr %slot
  %r = call i32 %function(i32 %x)
  ret i32 %r
}

define i32 @closure_in_a_table(i32 %x) {
  %r = call i32 @call_through(ptr @table, i32 %x) ; check-not: call i32
  ret i32 %r
}

define internal i32 @closure(i32 %x) inlinehint {
  %r = call i32 @innermost(i32 %x)
  ret i32 %r
}

define internal i32 @innermost(i32 %x) {
  %r = mul i32 %x, 3
  ret i32 %r
}

define internal i32 @needs_avx2(i32 %x) inlinehint "target-features"="+avx2" {
  %r = mul i32 %x, 7
  ret i32 %r
}

define internal i32 @generic(i32 %x) alwaysinline {
  %r = call i32 @needs_avx2(i32 %x)
  ret i32 %r
}

define i32 @gains_features(i32 %x) "target-features"="+avx2" {
  %r = call i32 @generic(i32 %x) ; check-not: call i32
  ret i32 %r
}
