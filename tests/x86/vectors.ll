; Vectors are written as integers here, lowest lane first.
; test: x86-64

; run: @find_byte(0x00000000_61000000_00000000_00006100, 97) == 2050
define i16 @find_byte(i128 %bits, i8 %byte) {
  ; check: pcmpeqb
  ; check: pmovmskb
  %bytes = bitcast i128 %bits to <16 x i8>
  %first = insertelement <16 x i8> poison, i8 %byte, i64 0
  %all = shufflevector <16 x i8> %first, <16 x i8> poison, <16 x i32> zeroinitializer
  %found = icmp eq <16 x i8> %bytes, %all
  %r = bitcast <16 x i1> %found to i16
  ret i16 %r
}

; run: @widen_and_sum(0x01_02_03_04_ff_fe_7f_80) == 32543
define i32 @widen_and_sum(i64 %bits) {
  ; check-not: imul
  %bytes = bitcast i64 %bits to <8 x i8>
  %wide = sext <8 x i8> %bytes to <8 x i32>
  %squares = mul <8 x i32> %wide, %wide
  %less = sub <8 x i32> %squares, <i32 5, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
  %r = call i32 @llvm.vector.reduce.add(<8 x i32> %less)
  ret i32 %r
}

; run: @narrow(0x0807_0706_0605_0504_0403_0302_0201_ff80) == 0x07_06_05_04_03_02_01_80
define i64 @narrow(i128 %bits) {
  ; check: packuswb
  %words = bitcast i128 %bits to <8 x i16>
  %bytes = trunc <8 x i16> %words to <8 x i8>
  %r = bitcast <8 x i8> %bytes to i64
  ret i64 %r
}

; run: @any_shuffle(0x0f0e0d0c_0b0a0908_07060504_03020100) == 0x03090709_08050305_06020905_01040103
define i128 @any_shuffle(i128 %bits) {
  %bytes = bitcast i128 %bits to <16 x i8>
  %mixed = shufflevector <16 x i8> %bytes, <16 x i8> poison, <16 x i32> <i32 3, i32 1, i32 4, i32 1, i32 5, i32 9, i32 2, i32 6, i32 5, i32 3, i32 5, i32 8, i32 9, i32 7, i32 9, i32 3>
  %r = bitcast <16 x i8> %mixed to i128
  ret i128 %r
}

; Each byte changes sides within a word, and has no partner there.
; run: @lone_swapped_bytes(0x1f1e1d1c_1b1a1918_17161514_13121110) == 0x00151a00_1e001200_00001e00_00000000
define i128 @lone_swapped_bytes(i128 %bits) {
  %bytes = bitcast i128 %bits to <16 x i8>
  %mixed = shufflevector <16 x i8> %bytes, <16 x i8> zeroinitializer, <16 x i32> <i32 16, i32 16, i32 16, i32 16, i32 16, i32 14, i32 16, i32 16, i32 16, i32 2, i32 16, i32 14, i32 16, i32 10, i32 5, i32 16>
  %r = bitcast <16 x i8> %mixed to i128
  ret i128 %r
}

; The spare lane is zero here, and must not be divided by.
; run: @odd_length(0x00000009_00000008_00000007, 0x00000002_00000003_00000004) == 0x00000004_00000002_00000001
define i96 @odd_length(i96 %a, i96 %b) {
  %x = bitcast i96 %a to <3 x i32>
  %y = bitcast i96 %b to <3 x i32>
  %quotients = udiv <3 x i32> %x, %y
  %r = bitcast <3 x i32> %quotients to i96
  ret i96 %r
}

; A mask from narrow lanes crosses a block and selects wide ones.
; run: @mask(0x05_00_05_00, 1) == 22
; run: @mask(0x05_00_05_00, 0) == 40
define i64 @mask(i32 %bits, i1 %test) {
entry:
  br i1 %test, label %compare, label %choose
compare:
  %bytes = bitcast i32 %bits to <4 x i8>
  %large = icmp ugt <4 x i8> %bytes, splat (i8 4)
  br label %choose
choose:
  %mask = phi <4 x i1> [ %large, %compare ], [ zeroinitializer, %entry ]
  %chosen = select <4 x i1> %mask, <4 x i64> splat (i64 1), <4 x i64> splat (i64 10)
  %r = call i64 @llvm.vector.reduce.add(<4 x i64> %chosen)
  ret i64 %r
}

; run: @variable_lane(0x4444_3333_2222_1111, 2) == 0x3333
define i16 @variable_lane(i64 %bits, i32 %lane) {
  %words = bitcast i64 %bits to <4 x i16>
  %r = extractelement <4 x i16> %words, i32 %lane
  ret i16 %r
}

; run: @target_intrinsics(0x0004_0003_0002_0001, 1) == 0x00000032_0000000a
define i128 @target_intrinsics(i128 %bits, i32 %shift) {
  ; check: pmaddwd
  %words = bitcast i128 %bits to <8 x i16>
  %sums = call <4 x i32> @llvm.x86.sse2.pmadd.wd(<8 x i16> %words, <8 x i16> %words)
  %doubled = call <4 x i32> @llvm.x86.sse2.pslli.d(<4 x i32> %sums, i32 %shift)
  %r = bitcast <4 x i32> %doubled to i128
  ret i128 %r
}

define void @wide_byte_shuffle(ptr %p, ptr %q) "target-features"="+avx2" {
  ; check: pshufb
  %bytes = load <32 x i8>, ptr %p
  %control = load <32 x i8>, ptr %q
  %r = call <32 x i8> @llvm.x86.avx2.pshuf.b(<32 x i8> %bytes, <32 x i8> %control)
  store <32 x i8> %r, ptr %p
  ret void
}
