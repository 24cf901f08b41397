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
