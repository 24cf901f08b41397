; Floats. The calls pass and return their bits.
; test: amdgpu
target triple = "amdgcn-amd-amdhsa"

define i32 @exact_quotient(i32 %a, i32 %b) {
  %x = bitcast i32 %a to float
  %y = bitcast i32 %b to float
  %quotient = fdiv float %x, %y
  %bits = bitcast float %quotient to i32
  ret i32 %bits
  ; check: v_div_scale_f32
  ; check: v_div_fmas_f32
  ; check: v_div_fixup_f32
  ; run: @exact_quotient(0x3f800000, 0x40400000) == 0x3eaaaaab
  ; run: @exact_quotient(0x00000006, 0x40400000) == 2
  ; run: @exact_quotient(0x3f800000, 0) == 0x7f800000
}

define float @short_quotient(float %x, float %y) {
  %quotient = fdiv float %x, %y, !fpmath !{float 2.5}
  ret float %quotient
  ; check: v_rcp_f32
  ; check-not: v_div_scale
}

define i32 @exact_root(i32 %a) {
  %x = bitcast i32 %a to float
  %root = call float @llvm.sqrt.f32(float %x)
  %bits = bitcast float %root to i32
  ret i32 %bits
  ; check: v_fma
  ; run: @exact_root(0x40000000) == 0x3fb504f3
  ; run: @exact_root(2) == 0x1a800000
  ; run: @exact_root(0x80000000) == 0x80000000
}

define float @short_root(float %x) {
  %root = call float @llvm.sqrt.f32(float %x), !fpmath !{float 3.0}
  ret float %root
  ; check: v_sqrt_f32
  ; check-not: v_fma
}

define i64 @doubles(i64 %a, i64 %b) {
  %x = uitofp i64 %a to double
  %y = sitofp i64 %b to double
  %root = call double @llvm.sqrt.f64(double %x)
  %quotient = fdiv double %root, %y
  %whole = fptosi double %quotient to i64
  ret i64 %whole
  ; run: @doubles(0x4000_0000_0000_0000, -2) == -1073741824
  ; run: @doubles(-1, 1) == 0x1_0000_0000
}

; Rounding to `float` on the way would give a tie, and then the even neighbour.
define i16 @to_half(i64 %a) {
  %x = bitcast i64 %a to double
  %narrow = fptrunc double %x to half
  %bits = bitcast half %narrow to i16
  ret i16 %bits
  ; run: @to_half(0x3ff0_0200_0000_0001) == 0x3c01
  ; run: @to_half(0x3ff0_0200_0000_0000) == 0x3c00
}

define float @modifiers(float %a, float %b, float %c) {
  %size = call float @llvm.fabs.f32(float %a)
  %product = fmul contract float %size, %b
  %difference = fsub contract float %product, %c
  ret float %difference
  ; check: v_fma_f32 .., |v0|, v1, -v2
}

define float @not_contracted(float %a, float %b, float %c) {
  %product = fmul float %a, %b
  %sum = fadd float %product, %c
  ret float %sum
  ; check-not: v_fma
}

define float @mixed(half %a, half %b, float %c) {
  %x = fpext half %a to float
  %y = fpext half %b to float
  %result = call float @llvm.fma.f32(float %x, float %y, float %c)
  ret float %result
  ; check: v_fma_mix_f32 .. op_sel_hi:[1,1,0]
  ; check-not: v_cvt
}

define <2 x float> @issued_together(float %a, float %b, float %c, float %d) {
  %sum = fadd float %a, %c
  %product = fmul float %b, %d
  %first = insertelement <2 x float> poison, float %sum, i32 0
  %both = insertelement <2 x float> %first, float %product, i32 1
  ret <2 x float> %both
  ; check: v_dual_add_f32 v0, v0, v2 :: v_dual_mul_f32 v1, v1, v3
}

define float @issued_in_turn(float %a, float %b, float %c) {
  %sum = fadd float %a, %c
  %product = fmul float %sum, %b
  ret float %product
  ; check-not: v_dual
}
