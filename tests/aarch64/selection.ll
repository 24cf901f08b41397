; `cargo xtask conformance aarch64` runs programs. This checks which instructions are chosen.
; test: aarch64
target triple = "aarch64-unknown-linux-gnu"

define i64 @indexed_signed_load(ptr %base, i32 %index) {
  ; check: ldrsh x0, [x0, w1, sxtw #1]
  %wide = sext i32 %index to i64
  %address = getelementptr i16, ptr %base, i64 %wide
  %narrow = load i16, ptr %address
  %r = sext i16 %narrow to i64
  ret i64 %r
}

define i32 @shifted_operand(i32 %a, i32 %b) {
  ; check: eor w0, w0, w1, lsr #3
  %shifted = lshr i32 %b, 3
  %r = xor i32 %a, %shifted
  ret i32 %r
}

define i64 @bit_field(i64 %x) {
  ; check: ubfx x0, x0, #5, #7
  %shifted = lshr i64 %x, 5
  %r = and i64 %shifted, 127
  ret i64 %r
}

define i32 @times_minus_seven(i32 %x) {
  ; check: sub w0, w0, w0, lsl #3
  %r = mul i32 %x, -7
  ret i32 %r
}

define void @pair(ptr %to, i64 %a, i64 %b) {
  ; check: stp x1, x2, [x0, #0]
  store i64 %a, ptr %to
  %next = getelementptr i8, ptr %to, i64 8
  store i64 %b, ptr %next
  ret void
}

define void @volatile_stays_apart(ptr %to, i64 %a, i64 %b) {
  ; check-not: stp
  store volatile i64 %a, ptr %to
  %next = getelementptr i8, ptr %to, i64 8
  store volatile i64 %b, ptr %next
  ret void
}

define i32 @acquire_and_release(ptr %counter) {
  ; check: ldaxr
  ; check: stlxr
  %old = atomicrmw add ptr %counter, i32 1 acq_rel
  ret i32 %old
}

define i64 @wide_argument_starts_in_an_even_register(i64 %first, i128 %wide) {
  ; check: mov x0, x2
  %r = trunc i128 %wide to i64
  ret i64 %r
}

define <4 x i32> @interleave(<4 x i32> %a, <4 x i32> %b) {
  ; check: zip1 v0.4s, v0.4s, v1.4s
  %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 0, i32 4, i32 1, i32 5>
  ret <4 x i32> %r
}

define double @overaligned_on_the_stack([8 x double] %fills, double %first, [2 x double] alignstack(16) %pair) {
  ; check: ldr d0, [sp, #16]
  %r = extractvalue [2 x double] %pair, 0
  ret double %r
}

define i32 @both_hold(i32 %a, i32 %b, i32 %x, i32 %y) {
  ; check: ccmp
  ; check: csel
  ; check-not: cset
  %p = icmp slt i32 %a, %b
  %q = icmp eq i32 %x, 7
  %both = and i1 %p, %q
  %r = select i1 %both, i32 %x, i32 %y
  ret i32 %r
}

define ptr @post_index(ptr %to, i32 %x) {
  ; check: str w1, [x0], #4
  store i32 %x, ptr %to
  %next = getelementptr i8, ptr %to, i64 4
  ret ptr %next
}

define ptr @pre_index(ptr %to, i64 %x) {
  ; check: str x1, [x0, #-8]!
  %next = getelementptr i8, ptr %to, i64 -8
  store i64 %x, ptr %next
  ret ptr %next
}

define i64 @no_pair_across_a_store(ptr %from, ptr %other) {
  ; check-not: ldp
  %a = load i64, ptr %from
  store i64 0, ptr %other
  %next = getelementptr i8, ptr %from, i64 8
  %b = load i64, ptr %next
  %r = add i64 %a, %b
  ret i64 %r
}

define i64 @long_product(i32 %a, i32 %b, i64 %c) {
  ; check: smaddl x0, w0, w1, x2
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %product = mul i64 %x, %y
  %r = add i64 %product, %c
  ret i64 %r
}

define i32 @insertion(i32 %whole, i32 %field) {
  ; check: bfi w0, w1, #4, #4
  %kept = and i32 %whole, -241
  %shifted = shl i32 %field, 4
  %new = and i32 %shifted, 240
  %r = or i32 %kept, %new
  ret i32 %r
}

define i32 @with_lse(ptr %counter) "target-features"="+v8.1a" {
  ; check: ldaddal
  %r = atomicrmw add ptr %counter, i32 1 seq_cst
  ret i32 %r
}

define i32 @without_lse(ptr %counter) {
  ; check: ldaxr
  ; check: stlxr
  %r = atomicrmw add ptr %counter, i32 1 seq_cst
  ret i32 %r
}

declare void @use(ptr)

define void @protected() uwtable "branch-target-enforcement" "sign-return-address"="non-leaf" "probe-stack"="inline-asm" {
  ; check: hint #34
  ; check: hint #25
  ; check: .cfi_negate_ra_state
  ; check: sub sp, sp, #1, lsl #12
  ; check: ldr xzr, [sp]
  ; check: hint #29
  %buffer = alloca [100000 x i8]
  call void @use(ptr %buffer)
  ret void
}

define void @naked() naked noinline "frame-pointer"="all" {
  ; check-not: x29
  call void asm sideeffect "bl use; ret", "~{x30}"()
  unreachable
}

define <4 x i32> @accumulate_long(<4 x i32> %sum, <8 x i16> %a, <8 x i16> %b) {
  ; check: umlal v0.4s, v1.4h, v2.4h
  %low_a = shufflevector <8 x i16> %a, <8 x i16> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %low_b = shufflevector <8 x i16> %b, <8 x i16> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %x = zext <4 x i16> %low_a to <4 x i32>
  %y = zext <4 x i16> %low_b to <4 x i32>
  %product = mul <4 x i32> %x, %y
  %r = add <4 x i32> %sum, %product
  ret <4 x i32> %r
}

define <16 x i8> @intrinsic(<16 x i8> %a) {
  ; check: umaxp v0.16b, v0.16b, v0.16b
  %r = call <16 x i8> @llvm.aarch64.neon.umaxp.v16i8(<16 x i8> %a, <16 x i8> %a)
  ret <16 x i8> %r
}

define i32 @times_least_word(i32 %x) {
  ; check-not: #32
  %r = mul i32 %x, -2147483648
  ret i32 %r
}

; The unwinding rules are right after each instruction.
define void @large_signed_frame() "sign-return-address"="non-leaf" {
  ; check: sub sp, sp, #1, lsl #12
  ; check: .cfi_def_cfa 31, 4112
  ; check: sub sp, sp, #912
  ; check: add sp, sp, #1, lsl #12
  ; check: .cfi_def_cfa 31, 928
  ; check: add sp, sp, #912
  ; check: .cfi_def_cfa 31, 0
  ; check: hint #29
  %buffer = alloca [5008 x i8]
  call void @escape(ptr %buffer)
  ret void
}

declare void @escape(ptr)

define void @clobbers_a_scalable_vector() {
  ; check: str d8
  call void asm sideeffect "", "~{z8}"()
  ret void
}
