; Control can leave a call by `longjmp`, and come back through `setjmp`.
; test: default<O2>

declare i32 @_setjmp(ptr) returns_twice nounwind
declare void @may_jump() nounwind
declare void @may_throw()
declare void @returns() nounwind willreturn

define i32 @parameter(ptr noalias %p, ptr %buffer) {
  store i32 1, ptr %p
  call i32 @_setjmp(ptr %buffer)
  %seen = load i32, ptr %p ; check: load i32
  store i32 2, ptr %p ; check: store i32 2
  call void @may_jump()
  store i32 3, ptr %p
  ret i32 %seen
}

define void @seen_by_a_caller(ptr noalias %p) nounwind {
  store i32 1, ptr %p ; check: store i32 1
  call void @may_jump()
  store i32 2, ptr %p
  ret void
}

define void @seen_by_nobody(ptr noalias %p) nounwind {
  store i32 1, ptr %p ; check-not: store i32 1
  call void @returns()
  store i32 2, ptr %p
  ret void
}

; Among exceptions, a declaration's `nounwind` is a promise not to leave by any other way.
define void @promised(ptr noalias %p) {
  call void @may_throw()
  store i32 1, ptr %p ; check-not: store i32 1
  call void @may_jump()
  store i32 2, ptr %p ; check: store i32 2
  ret void
}

define void @jumps() noinline {
  call void @may_jump()
  ret void
}

define void @only_inferred(ptr noalias %p) {
  call void @may_throw()
  store i32 1, ptr %p ; check: store i32 1
  call void @jumps()
  store i32 2, ptr %p
  ret void
}
