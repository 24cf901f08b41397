; A `bfloat` is rounded once, although it is computed in a wider format.
; test: x86-64

; Only libgcc 13 and later have these. Here they serve for normal numbers.
define bfloat @__truncdfbf2(double %x) {
  %bits = bitcast double %x to i64
  %high = lshr i64 %bits, 45
  %odd = and i64 %high, 1
  %below_half = add i64 %bits, u0xFFFFFFFFFFF
  %raised = add i64 %below_half, %odd
  %kept = and i64 %raised, u0xFFFFE00000000000
  %rounded = bitcast i64 %kept to double
  %single = fptrunc double %rounded to float
  %halves = bitcast float %single to <2 x i16>
  %top = extractelement <2 x i16> %halves, i32 1
  %r = bitcast i16 %top to bfloat
  ret bfloat %r
}

define bfloat @__truncsfbf2(float %x) {
  %wide = fpext float %x to double
  %r = call bfloat @__truncdfbf2(double %wide)
  ret bfloat %r
}

; The products are ties, which 2^-100 breaks.
; run: @fused(16320, 16257, -29312) == 16321
; run: @fused(16320, 16257, 0) == 16322
; run: @fused(16320, 16259, 3456) == 16325
; run: @fused(-16448, 16259, -29312) == -16443
define i16 @fused(i16 %a, i16 %b, i16 %c) {
  %x = bitcast i16 %a to bfloat
  %y = bitcast i16 %b to bfloat
  %z = bitcast i16 %c to bfloat
  %sum = call bfloat @llvm.fma.bf16(bfloat %x, bfloat %y, bfloat %z)
  %r = bitcast bfloat %sum to i16
  ret i16 %r
}

; A tie, one more, and one less than the next tie.
; run: @signed(1077936128) == 20096
; run: @signed(1077936129) == 20097
; run: @signed(-1077936129) == -12671
; run: @signed(-1086324735) == -12671
; run: @signed(-2147483648) == -12544
; run: @signed(-1) == -16512
define i16 @signed(i32 %a) {
  %x = sitofp i32 %a to bfloat
  %r = bitcast bfloat %x to i16
  ret i16 %r
}

; run: @unsigned(-9187343239835811839) == 24321
; run: @unsigned(-1) == 24448
; run: @unsigned(0) == 0
define i16 @unsigned(i64 %a) {
  %x = uitofp i64 %a to bfloat
  %r = bitcast bfloat %x to i16
  ret i16 %r
}
