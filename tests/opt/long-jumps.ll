; Control can leave a call by `longjmp`, and come back through `setjmp`.
; test: default<O2>

declare i32 @_setjmp(ptr) returns_twice nounwind
declare void @may_jump() nounwind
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

define void @seen_by_a_caller(ptr noalias %p) {
  store i32 1, ptr %p ; check: store i32 1
  call void @may_jump()
  store i32 2, ptr %p
  ret void
}

define void @seen_by_nobody(ptr noalias %p) {
  store i32 1, ptr %p ; check-not: store i32 1
  call void @returns()
  store i32 2, ptr %p
  ret void
}
