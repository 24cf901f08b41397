; test: inline

declare void @may_throw()
declare void @clean_up()
declare i32 @personality(...)
declare i32 @setjmp(ptr) returns_twice

define internal i32 @template(i32 %mode, i32 %a) alwaysinline {
  %c = icmp eq i32 %mode, 0
  br i1 %c, label %adds, label %multiplies
adds:
  %x = add i32 %a, 1
  ret i32 %x
multiplies:
  %y = mul i32 %a, 3
  ret i32 %y
}

define i32 @dead_branch_is_not_copied(i32 %a) {
  %r = call i32 @template(i32 0, i32 %a) ; check-not: mul
  ret i32 %r ; check-not: call
}
; run: @dead_branch_is_not_copied(4) == 5

define internal void @changes_its_copy(ptr byval(i32) %p) {
  store i32 9, ptr %p
  ret void
}

define i32 @by_value(i32 %a) {
  %x = alloca i32
  store i32 %a, ptr %x
  call void @changes_its_copy(ptr byval(i32) %x) ; check: llvm.memcpy
  %r = load i32, ptr %x
  ret i32 %r
}

define internal void @has_cleanup() personality ptr @personality {
  call void @may_throw()
  invoke void @may_throw() to label %done unwind label %pad
done:
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call void @clean_up() nounwind
  resume { ptr, i32 } %exception
}

define i32 @catches() personality ptr @personality {
entry:
  invoke void @has_cleanup() to label %done unwind label %pad ; check-not: call void @may_throw
done:
  ret i32 0 ; check-not: resume
pad:
  %code = phi i32 [ 7, %entry ]
  %exception = landingpad { ptr, i32 } catch ptr null ; check: call void @clean_up
  ret i32 %code
}

define weak i32 @interposable() {
  ret i32 1
}

define i32 @jumps_back() {
  %r = call i32 @setjmp(ptr null)
  ret i32 %r
}

define i32 @needs_avx() "target-features"="+avx" {
  ret i32 1
}

define i32 @never() noinline {
  ret i32 1
}

define void @refusals() {
  call i32 @interposable() ; check: @interposable
  call i32 @jumps_back() ; check: @jumps_back
  call i32 @needs_avx() ; check: @needs_avx
  call i32 @never() ; check: @never
  ret void
}

; With AVX the vector would go in one register, and its receiver expects two.
declare void @takes_wide(<8 x float>)
define void @without_avx() {
  call void @takes_wide(<8 x float> zeroinitializer)
  ret void
}
define void @with_avx() "target-features"="+avx" {
  call void @without_avx() ; check: call void @without_avx
  ret void
}
