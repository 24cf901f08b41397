; Memory that nothing reads is not allocated.
; test: dead-allocations

declare noalias ptr @malloc(i64)
declare void @free(ptr)

define i1 @unread() {
  %p = call ptr @malloc(i64 16) ; check-not: call
  %failed = icmp eq ptr %p, null
  %field = getelementptr i8, ptr %p, i64 8
  store i32 1, ptr %field ; check-not: store
  call void @free(ptr %p)
  ret i1 %failed ; check: ret i1 false
}

define i32 @read(i64 %index) {
  %p = call ptr @malloc(i64 16) ; check: @malloc
  store i32 1, ptr %p
  %element = getelementptr i32, ptr %p, i64 %index
  %value = load i32, ptr %element
  ret i32 %value
}

define void @given_away(ptr %out) {
  %p = call ptr @malloc(i64 16) ; check: @malloc
  store ptr %p, ptr %out
  ret void
}

declare noalias ptr @_Znwm(i64) nobuiltin
declare void @_ZdlPvm(ptr, i64) nobuiltin

define void @new_expression() {
  %p = call ptr @_Znwm(i64 4) builtin ; check-not: call
  store i32 1, ptr %p
  call void @_ZdlPvm(ptr %p, i64 4) builtin
  ret void
}

; The program may have replaced these, and count the calls that it makes by name.
define void @operator_by_name() {
  %p = call ptr @_Znwm(i64 4) ; check: @_Znwm
  call void @_ZdlPvm(ptr %p, i64 4)
  ret void
}
