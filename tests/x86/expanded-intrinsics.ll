; Intrinsics of Rust's `std::arch` that the reader makes of other instructions.
; test: x86-64

; run: @carryless(3, 5) == 0x11_05
define i64 @carryless(i64 %a, i64 %b) "target-features"="+pclmul" {
  %first = insertelement <8 x i64> zeroinitializer, i64 %a, i32 0
  %v = insertelement <8 x i64> %first, i64 %b, i32 6
  %squares = call <8 x i64> @llvm.x86.pclmulqdq.512(<8 x i64> %v, <8 x i64> %v, i8 0) ; check: pclmulqdq
  %low = extractelement <8 x i64> %squares, i32 0
  %high = extractelement <8 x i64> %squares, i32 6
  %shifted = shl i64 %high, 8
  %r = or i64 %shifted, %low
  ret i64 %r
}

; run: @sums_of_bytes(3) == 192
define i64 @sums_of_bytes(i8 %x) {
  %first = insertelement <64 x i8> poison, i8 %x, i32 0
  %v = shufflevector <64 x i8> %first, <64 x i8> poison, <64 x i32> zeroinitializer
  %sums = call <8 x i64> @llvm.x86.avx512.psad.bw.512(<64 x i8> %v, <64 x i8> zeroinitializer)
  %r = call i64 @llvm.vector.reduce.add.v8i64(<8 x i64> %sums)
  ret i64 %r
}

; These three inputs give the table itself.
; run: @ternary(0xf0, 0xcc, 0xaa) == 0x1c
define i128 @ternary(i128 %a, i128 %b, i128 %c) {
  %x = bitcast i128 %a to <4 x i32>
  %y = bitcast i128 %b to <4 x i32>
  %z = bitcast i128 %c to <4 x i32>
  %v = call <4 x i32> @llvm.x86.avx512.pternlog.d.128(<4 x i32> %x, <4 x i32> %y, <4 x i32> %z, i32 28)
  %r = bitcast <4 x i32> %v to i128
  ret i128 %r
}

; The carry is in the top half of the result.
; run: @add_with_carry(7, -1, 0) == 0x1_00000000
; run: @add_with_carry(0, -1, 2) == 0x1_00000001
; run: @add_with_carry(1, 3, 4) == 8
define i64 @add_with_carry(i8 %c, i32 %a, i32 %b) {
  %both = call { i8, i32 } @llvm.x86.addcarry.32(i8 %c, i32 %a, i32 %b)
  %carry = extractvalue { i8, i32 } %both, 0
  %sum = extractvalue { i8, i32 } %both, 1
  %high = zext i8 %carry to i64
  %shifted = shl i64 %high, 32
  %low = zext i32 %sum to i64
  %r = or i64 %shifted, %low
  ret i64 %r
}

; run: @borrows(1, 5, 5) == 1
; run: @borrows(0, 5, 5) == 0
define i8 @borrows(i8 %c, i64 %a, i64 %b) {
  %both = call { i8, i64 } @llvm.x86.subborrow.64(i8 %c, i64 %a, i64 %b)
  %r = extractvalue { i8, i64 } %both, 0
  ret i8 %r
}

; The system always saves the state of x87 and SSE.
; run: @saved_state(3) == 3
define i64 @saved_state(i64 %mask) {
  %all = call i64 @llvm.x86.xgetbv(i32 0)
  %r = and i64 %all, %mask
  ret i64 %r
}

define { i64, i32 } @random() {
  %r = call { i64, i32 } @llvm.x86.rdrand.64() ; check: rdrand %r
  ret { i64, i32 } %r ; check: setb
}

define { i16, i32 } @seed() {
  %r = call { i16, i32 } @llvm.x86.rdseed.16() ; check: rdseed
  ret { i16, i32 } %r
}

define { i64, i32 } @time_and_processor() {
  %r = call { i64, i32 } @llvm.x86.rdtscp() ; check: rdtscp
  ret { i64, i32 } %r
}
