; The float formats and conversions that SSE lacks.
; test: x86-64

; Only `long double` holds every word exactly.
; run: @long_double(-1, 3) == 6148914691236517205
define i64 @long_double(i64 %a, i32 %b) {
  %x = uitofp i64 %a to x86_fp80
  %y = sitofp i32 %b to x86_fp80
  %quotient = fdiv x86_fp80 %x, %y
  %r = fptoui x86_fp80 %quotient to i64
  ret i64 %r
}

; run: @rounds_toward_zero(1, 8) == -3
define i32 @rounds_toward_zero(i32 %a, i32 %b) {
  %x = sitofp i32 %a to x86_fp80
  %y = sitofp i32 %b to x86_fp80
  %difference = fsub x86_fp80 %x, %y
  %half = fmul x86_fp80 %difference, 0xK3FFE8000000000000000
  %r = fptosi x86_fp80 %half to i32
  ret i32 %r
}

; The lowest bit decides the rounding.
; run: @unsigned_round_trip(-9223372036854774783) == -9223372036854773760
; run: @unsigned_round_trip(-9223372036854774784) == -9223372036854775808
define i64 @unsigned_round_trip(i64 %a) {
  %x = uitofp i64 %a to double
  %r = fptoui double %x to i64
  ret i64 %r
}

; run: @half(2048, 1) == 2048
; run: @half(2048, 3) == 2052
define i32 @half(i32 %a, i32 %b) {
  %x = sitofp i32 %a to half
  %y = sitofp i32 %b to half
  %sum = fadd half %x, %y
  %r = fptosi half %sum to i32
  ret i32 %r
}

; Rounding to `float` on the way would lose what breaks the tie.
; run: @half_fma(21003, 233, 12278) == 12289
define i16 @half_fma(i16 %a, i16 %b, i16 %c) {
  %x = bitcast i16 %a to half
  %y = bitcast i16 %b to half
  %z = bitcast i16 %c to half
  %sum = call half @llvm.fma.f16(half %x, half %y, half %z)
  %r = bitcast half %sum to i16
  ret i16 %r
}

; run: @quad(1000000000000000000000000000001) == 2000000000000000000000000000002
define i128 @quad(i128 %a) {
  ; check: __addtf3
  %x = sitofp i128 %a to fp128
  %sum = fadd fp128 %x, %x
  %r = fptosi fp128 %sum to i128
  ret i128 %r
}

; run: @huge(-3, 200) == -3
define i64 @huge(i64 %a, i64 %shift) {
  %x = sext i64 %a to i256
  %n = zext i64 %shift to i256
  %large = shl i256 %x, %n
  %float = sitofp i256 %large to double
  %back = fptosi double %float to i256
  %small = ashr i256 %back, %n
  %r = trunc i256 %small to i64
  ret i64 %r
}

; run: @saturate(2143289344) == 0
; run: @saturate(2139095040) == 127
; run: @saturate(-8388608) == -128
; run: @saturate(1077936128) == 3
define i8 @saturate(i32 %bits) {
  %x = bitcast i32 %bits to float
  %r = call i8 @llvm.fptosi.sat(float %x)
  ret i8 %r
}

; run: @is_negative_subnormal(-2147483647) == 1
; run: @is_negative_subnormal(-2147483648) == 0
; run: @is_negative_subnormal(1) == 0
define i1 @is_negative_subnormal(i32 %bits) {
  %x = bitcast i32 %bits to float
  %r = call i1 @llvm.is.fpclass(float %x, i32 16)
  ret i1 %r
}
