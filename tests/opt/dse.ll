; test: dse

declare void @unknown()
declare void @use(ptr)

define void @overwritten(ptr %p) {
  store i8 1, ptr %p ; check-not: store i8
  store i32 2, ptr %p
  ret void
}

define void @partly_overwritten(ptr %p) {
  store i32 1, ptr %p ; check: store i32
  store i8 2, ptr %p
  ret void
}

define void @maybe_read(ptr %p) {
  store i8 1, ptr %p ; check: store i8 1
  call void @unknown()
  store i8 2, ptr %p
  ret void
}

define void @out_of_scope() {
  %x = alloca i8
  call void @use(ptr %x)
  store i8 1, ptr %x ; check-not: store
  ret void
}
