; test: merge-stores

define i32 @constants(i32 %unused) {
  %p = alloca i32
  %p1 = getelementptr i8, ptr %p, i64 1
  %p2 = getelementptr i8, ptr %p, i64 2
  store i16 -2, ptr %p2
  store i8 1, ptr %p
  store i8 -1, ptr %p1 ; check: store i32 -65791
  %r = load i32, ptr %p
  ret i32 %r
}

define i16 @reversed(i32 %x) {
  %p = alloca i16
  %p1 = getelementptr i8, ptr %p, i64 1
  %x1 = lshr i32 %x, 8
  %x2 = lshr i32 %x, 16
  %low = trunc i32 %x1 to i8
  %high = trunc i32 %x2 to i8
  store i8 %high, ptr %p ; check: @llvm.bswap.i16
  store i8 %low, ptr %p1 ; check: store i16
  %r = load i16, ptr %p
  ret i16 %r
}

define i32 @in_order(i64 %x) {
  %p = alloca i32
  %p2 = getelementptr i8, ptr %p, i64 2
  %x2 = lshr i64 %x, 16
  %low = trunc i64 %x to i16
  %high = trunc i64 %x2 to i16
  store i16 %low, ptr %p
  store i16 %high, ptr %p2 ; check: store i32
  %r = load i32, ptr %p
  ret i32 %r
}

define i8 @read_between(ptr %p, ptr %q) {
  %p1 = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %p ; check: store i8 1
  %r = load i8, ptr %q
  store i8 2, ptr %p1 ; check: store i8 2
  ret i8 %r
}

define void @gap(ptr %p) {
  %p2 = getelementptr i8, ptr %p, i64 2
  store i8 1, ptr %p ; check: store i8 1
  store i16 2, ptr %p2 ; check: store i16 2
  ret void
}
