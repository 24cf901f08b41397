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
