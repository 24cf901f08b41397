; What survives inlining, and calls that it makes direct.
; test: default<O2>

@methods = internal constant [1 x ptr] [ptr @double]

define internal i8 @double(i8 %x) {
  %r = shl i8 %x, 1
  ret i8 %r
}

define internal i8 @dispatch(ptr %object, i8 %x) {
  %table = load ptr, ptr %object
  %method = load ptr, ptr %table
  %r = call i8 %method(i8 %x)
  ret i8 %r
}

define i8 @becomes_direct(i8 %x) {
  %object = alloca ptr
  store ptr @methods, ptr %object
  %r = call i8 @dispatch(ptr %object, i8 %x) ; check-not: call
  ret i8 %r
}

define internal void @fail() {
  call void @llvm.debugtrap()
  ret void
}

define void @mark_reaches_the_trap() {
  call void @fail() nomerge ; check: @llvm.debugtrap() #
  ret void
}

define internal void @put(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}

define void @exclusive(ptr %p, ptr %q) {
  call void @put(ptr %p, ptr %q) ; check: store i8 1..!alias.scope
  ret void ; check: store i8 2..!noalias
}

define i8 @two_calls_are_two_scopes(ptr %p, ptr %q, ptr %r, ptr %s) {
  call void @put(ptr %p, ptr %q)
  call void @put(ptr %r, ptr %s)
  %x = load i8, ptr %p ; check: load
  ret i8 %x
}

define void @scopes_do_not_repeat(ptr %p, ptr %q, i1 %c) {
entry:
  br label %loop
loop:
  %a = phi ptr [ %p, %entry ], [ %b, %loop ]
  %b = phi ptr [ %q, %entry ], [ %a, %loop ]
  call void @put(ptr %a, ptr %b) ; check-not: !alias.scope
  br i1 %c, label %loop, label %end
end:
  ret void
}

define i8 @scoped(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !2
  store i8 2, ptr %q, !noalias !2
  %x = load i8, ptr %p, !alias.scope !2
  ret i8 %x ; check: ret i8 1
}

define i8 @partly_scoped(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q, !noalias !2
  %x = load i8, ptr %p, !alias.scope !4 ; check: load
  ret i8 %x
}

define i8 @scope_that_may_begin_again(ptr %p, ptr %q) {
  br label %body
body:
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  store i8 1, ptr %p, !alias.scope !2 ; check-not: !alias.scope
  ret i8 0
}

declare void @emit(i8)

define void @slow_path(i8 %x) {
  call void @emit(i8 %x)
  call void @emit(i8 %x)
  call void @emit(i8 %x)
  call void @emit(i8 %x)
  ret void
}

define internal void @fast_path(i1 %full, i8 %x) {
  br i1 %full, label %slow, label %done, !prof !5
slow:
  call void @slow_path(i8 %x)
  br label %done
done:
  ret void
}

define void @cold_call_stays_cold(i1 %c, i1 %d) {
  call void @fast_path(i1 %c, i8 1) ; check: @slow_path(i8 1)
  call void @fast_path(i1 %d, i8 2)
  ret void
}

define internal i8 @halve(i8 %x) {
  %r = lshr i8 %x, 1
  ret i8 %r
}

define internal i8 @apply(ptr %f, i8 %x) {
  %r = call i8 %f(i8 %x)
  ret i8 %r
}

define i8 @only_callback(i8 %x) {
  %r = call i8 @apply(ptr @halve, i8 %x) ; check-not: call
  ret i8 %r
}

define internal i8 @apply_once(ptr %f, i8 %x) {
  %r = call i8 %f(i8 %x, i1 false)
  ret i8 %r
}

define internal i8 @step(i8 %x, i1 %again) {
  br i1 %again, label %recurse, label %done
recurse:
  %r = call i8 @cycle_falls_apart(i8 %x)
  ret i8 %r
done:
  ret i8 %x
}

define i8 @cycle_falls_apart(i8 %x) {
  %r = call i8 @apply_once(ptr @step, i8 %x) ; check-not: call
  ret i8 %r
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
!3 = distinct !{!3, !0}
!4 = !{!1, !3}
!5 = !{!"branch_weights", i32 1, i32 2000}

; The outer loop is unrolled once the inner one is gone.
define i32 @small_nest(i32 %x) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ] ; check-not: phi
  %a = phi i32 [ %x, %entry ], [ %c, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %b = phi i32 [ %a, %outer ], [ %c, %inner ]
  %m = mul i32 %b, %b
  %c = add i32 %m, %i
  %j.next = add i32 %j, 1
  %again = icmp ult i32 %j.next, 2
  br i1 %again, label %inner, label %latch
latch:
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 3
  br i1 %more, label %outer, label %exit
exit:
  ret i32 %c
}
