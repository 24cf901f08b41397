; A function is the library's only if it has the library's type too.
; test: inferattrs,simplify,dse,dead-allocations

declare void @log(ptr)
declare i32 @pow(i32, i32)
declare ptr @malloc(i64)
declare void @free(ptr, ptr)
declare double @exp(double)

define void @own_log() {
  %text = alloca i8
  store i8 0, ptr %text ; check: store i8 0
  call void @log(ptr %text)
  ret void
}

define i32 @own_pow(ptr %p) {
  store i64 1, ptr %p
  %r = call i32 @pow(i32 2, i32 3)
  %v = load i64, ptr %p ; check: load i64
  %low = trunc i64 %v to i32
  ret i32 %low
}

define void @own_free(ptr %pool) {
  %p = call ptr @malloc(i64 8)
  call void @free(ptr %pool, ptr %p) ; check: call void @free
  ret void
}

define i64 @library_exp(ptr %p, double %x) {
  store i64 1, ptr %p
  %r = call double @exp(double %x)
  %v = load i64, ptr %p
  ret i64 %v ; check: ret i64 1
}
