; test: sroa,simplify

declare void @use(ptr)

define i32 @variable(i1 %c) {
  %x = alloca i32 ; check-not: alloca
  store i32 1, ptr %x
  br i1 %c, label %side, label %join
side:
  store i32 2, ptr %x
  br label %join
join:
  %r = load i32, ptr %x ; check: phi i32
  ret i32 %r
}
; run: @variable(1) == 2

define i64 @struct_in_a_register(i32 %a, i32 %b) {
  %s = alloca { i32, i32 } ; check-not: alloca
  %copy = alloca { i32, i32 }
  %second = getelementptr i8, ptr %s, i64 4
  store i32 %a, ptr %s
  store i32 %b, ptr %second
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %s, i64 8, i1 false)
  %r = load i64, ptr %copy
  ret i64 %r
}
; run: @struct_in_a_register(5, 1) == 4294967301

define double @union(i32 %low) {
  %u = alloca double ; check-not: alloca
  store double 1.0, ptr %u
  store i32 %low, ptr %u
  %r = load double, ptr %u
  ret double %r
}

define { i8, i32 } @aggregate(i8 %a) {
  %s = alloca { i8, i32 } ; check-not: alloca
  call void @llvm.memset.p0.i64(ptr %s, i8 1, i64 8, i1 false)
  store i8 %a, ptr %s
  %r = load { i8, i32 }, ptr %s ; check: i32 16843009
  ret { i8, i32 } %r
}

define <4 x float> @lane(float %a) {
  %v = alloca <4 x float>
  store <4 x float> zeroinitializer, ptr %v
  %third = getelementptr float, ptr %v, i64 2
  store float %a, ptr %third ; check: insertelement
  %r = load <4 x float>, ptr %v
  ret <4 x float> %r
}

define i32 @escapes() {
  %x = alloca i32 ; check: alloca
  store i32 1, ptr %x
  call void @use(ptr %x)
  %r = load i32, ptr %x ; check: load
  ret i32 %r
}

define i32 @volatile() {
  %x = alloca i32 ; check: alloca
  store volatile i32 1, ptr %x
  %r = load volatile i32, ptr %x
  ret i32 %r
}

; A byte that is an `i1` on one path keeps all its bits for a copy, a wider field or another type.
define void @bit_in_a_copy(ptr %from, ptr %to) {
  %a = alloca i8
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 1, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %a, i64 1, i1 false)
  %unused = load i1, ptr %a ; check-not: i1
  ret void
}

define i16 @bit_in_a_field(i16 %x) {
  %a = alloca i16
  store i16 %x, ptr %a
  %high = getelementptr i8, ptr %a, i64 1
  %unused = load i1, ptr %high
  %r = load i16, ptr %a
  ret i16 %r
}
; run: @bit_in_a_field(1536) == 1536

define i8 @mask_in_a_byte(i8 %x) {
  %a = alloca i8
  store i8 %x, ptr %a
  %unused = load <4 x i1>, ptr %a
  %r = load i8, ptr %a
  ret i8 %r ; check: ret i8 %0
}
