; Integers that no register holds, and division by constants.
; test: x86-64

; run: @add128(18446744073709551615, 1) == 18446744073709551616
define i128 @add128(i128 %a, i128 %b) {
  ; check: addq
  ; check: adcq
  ; check-not: set
  %r = add i128 %a, %b
  ret i128 %r
}

; run: @less128(-1, 18446744073709551616) == 5
; run: @less128(18446744073709551617, 18446744073709551616) == 9
define i32 @less128(i128 %a, i128 %b) {
  ; check: cmpq
  ; check: sbbq
  %less = icmp slt i128 %a, %b
  %r = select i1 %less, i32 5, i32 9
  ret i32 %r
}

; run: @fold_product(-1, -1) == -1
define i64 @fold_product(i64 %a, i64 %b) {
  ; check: mulq
  ; check-not: imul
  %x = zext i64 %a to i128
  %y = zext i64 %b to i128
  %product = mul i128 %x, %y
  %upper = lshr i128 %product, 64
  %high = trunc i128 %upper to i64
  %low = trunc i128 %product to i64
  %r = xor i64 %high, %low
  ret i64 %r
}

; run: @shift128(-36893488147419103232, 1) == -18446744073709551616
; run: @shift128(-36893488147419103232, 64) == -2
; run: @shift128(-36893488147419103232, 0) == -36893488147419103232
define i128 @shift128(i128 %a, i128 %n) {
  ; check: shrdq
  %r = ashr i128 %a, %n
  ret i128 %r
}

; The bits above an odd width are not to be trusted.
; run: @odd_width(8388607, 1) == -4194304
; run: @odd_width(16777215, 7) == 3
define i32 @odd_width(i32 %a, i32 %b) {
  %x = trunc i32 %a to i24
  %y = trunc i32 %b to i24
  %sum = add i24 %x, %y
  %half = sdiv i24 %sum, 2
  %r = sext i24 %half to i32
  ret i32 %r
}

; run: @odd_store(0) == -72057594037927936
define i64 @odd_store(i56 %x) {
  %slot = alloca i64
  store volatile i64 -1, ptr %slot
  store volatile i56 %x, ptr %slot
  %r = load volatile i64, ptr %slot
  ret i64 %r
}

; run: @divide_wide(-1000000000000000000000000000007, 1000000000000000000000000000000) == -1000000000000000000000000000007
define i128 @divide_wide(i128 %a, i128 %b) {
  %x = sext i128 %a to i300
  %y = sext i128 %b to i300
  %product = mul i300 %x, %y
  %nudged = sub i300 %product, 5
  %quotient = sdiv i300 %nudged, %y
  %r = trunc i300 %quotient to i128
  ret i128 %r
}

; run: @by_seven(-1) == 2635249153387078802
; run: @by_seven(6) == 0
define i64 @by_seven(i64 %x) {
  ; check-not: div
  %r = udiv i64 %x, 7
  ret i64 %r
}

; run: @remainder(-2147483648) == -8
; run: @remainder(2147483647) == 7
define i32 @remainder(i32 %x) {
  ; check-not: div
  %r = srem i32 %x, -10
  ret i32 %r
}

define i32 @small_division(i32 %x) minsize {
  ; check: divl
  %r = udiv i32 %x, 7
  ret i32 %r
}

; run: @switch128(18446744073709551617) == 2
; run: @switch128(1) == 1
; run: @switch128(18446744073709551616) == 0
define i32 @switch128(i128 %x) {
  switch i128 %x, label %other [ i128 1, label %low  i128 18446744073709551617, label %high ]
low:
  ret i32 1
high:
  ret i32 2
other:
  ret i32 0
}

; run: @atomic_maximum(5, -3) == 10
; run: @atomic_maximum(-3, 5) == 2
define i32 @atomic_maximum(i32 %a, i32 %b) {
  ; check: lock cmpxchgl
  %slot = alloca i32
  store atomic i32 %a, ptr %slot release, align 4
  %old = atomicrmw max ptr %slot, i32 %b seq_cst
  %new = load atomic i32, ptr %slot acquire, align 4
  %r = add i32 %old, %new
  ret i32 %r
}

; run: @atomic128(18446744073709551615) == 36893488147419103230
define i128 @atomic128(i128 %a) "target-features"="+cx16" {
  ; check: lock cmpxchg16b
  %slot = alloca i128, align 16
  store atomic i128 %a, ptr %slot seq_cst, align 16
  %old = atomicrmw add ptr %slot, i128 %a seq_cst
  %r = load atomic i128, ptr %slot seq_cst, align 16
  ret i128 %r
}
