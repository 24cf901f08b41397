; Integers. The arguments of a function are vector registers, and those of a kernel scalar ones.
; test: amdgpu
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @uniform(ptr addrspace(1) %out, i32 %a, i32 %b) {
  %product = mul i32 %a, %b
  store i32 %product, ptr addrspace(1) %out
  ret void
  ; check: s_load_
  ; check: s_waitcnt lgkmcnt(0)
  ; check: s_mul_i32
  ; check: global_store_b32
  ; check: s_endpgm
  ; check-not: v_mul
}

; A kernel of one lane has nothing to diverge.
define amdgpu_kernel void @one_lane(ptr addrspace(1) %out, i32 %a) "amdgpu-flat-work-group-size"="1,1" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = add i32 %id, %a
  %square = mul i32 %sum, %sum
  store i32 %square, ptr addrspace(1) %out
  ret void
  ; check: s_mul_i32
  ; check-not: v_mul
}

define i32 @three_at_once(i32 %a, i32 %b, i32 %c) {
  %first = add i32 %a, %b
  %sum = add i32 %first, %c
  %high = shl i32 %sum, 4
  %result = or i32 %high, %a
  ret i32 %result
  ; check: v_add3_u32
  ; check: v_lshl_or_b32
  ; run: @three_at_once(1, 2, 3) == 97
}

define i32 @divide(i32 %a, i32 %b) {
  %quotient = sdiv i32 %a, %b
  ret i32 %quotient
  ; check: v_rcp_
  ; check: s_waitcnt_depctr
  ; run: @divide(-100, 7) == -14
  ; run: @divide(-2147483648, 1) == -2147483648
  ; run: @divide(2147483647, -2147483648) == 0
}

define i64 @divide_wide(i64 %a, i64 %b) {
  %quotient = udiv i64 %a, %b
  %remainder = urem i64 %a, %b
  %both = xor i64 %quotient, %remainder
  ret i64 %both
  ; run: @divide_wide(100, 7) == 12
  ; run: @divide_wide(-1, 1) == -1
  ; run: @divide_wide(-1, -2) == 0
  ; run: @divide_wide(-1, 0x1_0000_0001) == 0xffff_ffff
  ; run: @divide_wide(0x8000_0000_0000_0000, 3) == 0x2aaa_aaaa_aaaa_aaa8
}

define i64 @carries(i64 %a, i64 %b) {
  %product = mul i64 %a, %b
  %sum = add i64 %product, %a
  %shifted = ashr i64 %sum, 4
  ret i64 %shifted
  ; check: v_mad_u64_u32
  ; run: @carries(0xffff_ffff, 0x10) == 0x1_0fff_fffe
  ; run: @carries(-16, 1) == -2
}

define i128 @widest(i128 %a, i128 %b) {
  %product = mul i128 %a, %b
  ret i128 %product
  ; run: @widest(0xffff_ffff_ffff_ffff, 0x1_0000_0000_0000_0001) == -1
}

; The bits above a narrow integer are arbitrary until something looks at them.
define i8 @narrow(i8 %a, i8 %b) {
  %sum = add i8 %a, %b
  %half = lshr i8 %sum, 1
  %is_less = icmp slt i8 %sum, %b
  %result = select i1 %is_less, i8 %half, i8 %sum
  ret i8 %result
  ; run: @narrow(100, 100) == 100
  ; run: @narrow(-1, -1) == 127
  ; run: @narrow(1, 2) == 3
}

define i64 @bits(i64 %a) {
  %leading = call i64 @llvm.ctlz.i64(i64 %a, i1 false)
  %trailing = call i64 @llvm.cttz.i64(i64 %a, i1 false)
  %ones = call i64 @llvm.ctpop.i64(i64 %a)
  %high = shl i64 %leading, 16
  %middle = shl i64 %trailing, 8
  %upper = or i64 %high, %middle
  %all = or i64 %upper, %ones
  ret i64 %all
  ; run: @bits(0) == 0x40_40_00
  ; run: @bits(0x1_8000_0000) == 0x1f_1f_02
  ; run: @bits(0x100_0000_0000) == 0x17_28_01
}
