; What LLVM's vectorizers leave in optimized IR. Vectors are written as integers, lowest lane first.
; test: x86-64

@table = global [4 x i16] [i16 1, i16 2, i16 3, i16 4]

; run: @masked_load(5) == 0x0009_0003_0009_0001
; run: @masked_load(0) == 0x0009_0009_0009_0009
define i64 @masked_load(i4 %bits) {
  %mask = bitcast i4 %bits to <4 x i1>
  %none = icmp eq i4 %bits, 0
  %p = select i1 %none, ptr null, ptr @table
  %v = call <4 x i16> @llvm.masked.load.v4i16.p0(ptr %p, <4 x i1> %mask, <4 x i16> splat (i16 9))
  %r = bitcast <4 x i16> %v to i64
  ret i64 %r
}

; run: @masked_store(6, 0x44_33_22_11) == 0x00_33_22_00
define i32 @masked_store(i4 %bits, i32 %x) {
  %p = alloca i32
  store i32 0, ptr %p
  %mask = bitcast i4 %bits to <4 x i1>
  %v = bitcast i32 %x to <4 x i8>
  call void @llvm.masked.store.v4i8.p0(<4 x i8> %v, ptr %p, i32 1, <4 x i1> %mask)
  %r = load i32, ptr %p
  ret i32 %r
}

; run: @gather(0x7f_02) == 0x0000_0003
define i32 @gather(i16 %bits) {
  %indices = bitcast i16 %bits to <2 x i8>
  %mask = icmp ult <2 x i8> %indices, splat (i8 4)
  %p = getelementptr i16, ptr @table, <2 x i8> %indices
  %v = call <2 x i16> @llvm.masked.gather.v2i16.v2p0(<2 x ptr> %p, <2 x i1> %mask, <2 x i16> zeroinitializer)
  %r = bitcast <2 x i16> %v to i32
  ret i32 %r
}

; The last lane wins.
; run: @scatter(0x01_01) == 0x07_00
define i16 @scatter(i16 %bits) {
  %to = alloca i16
  store i16 0, ptr %to
  %indices = bitcast i16 %bits to <2 x i8>
  %p = getelementptr i8, ptr %to, <2 x i8> %indices
  call void @llvm.masked.scatter.v2i8.v2p0(<2 x i8> <i8 6, i8 7>, <2 x ptr> %p, <2 x i1> splat (i1 true))
  %r = load i16, ptr %to
  ret i16 %r
}

; run: @first_lane(0x0120) == 5
; run: @first_lane(0) == 16
define i64 @first_lane(i16 %bits) {
  %mask = bitcast i16 %bits to <16 x i1>
  %r = call i64 @llvm.experimental.cttz.elts.i64.v16i1(<16 x i1> %mask, i1 false)
  ret i64 %r
}

; run: @partial_sum(0x04_03_02_01) == 40
define i8 @partial_sum(i32 %bits) {
  %v = bitcast i32 %bits to <4 x i8>
  %sums = call <2 x i8> @llvm.vector.partial.reduce.add.v2i8.v4i8(<2 x i8> <i8 10, i8 20>, <4 x i8> %v)
  %r = call i8 @llvm.vector.reduce.add.v2i8(<2 x i8> %sums)
  ret i8 %r
}

; run: @largest(0x04_09_02_01) == 9
define i32 @largest(i32 %bits) {
  %v = bitcast i32 %bits to <4 x i8>
  %f = uitofp <4 x i8> %v to <4 x float>
  %most = call float @llvm.vector.reduce.fmaximum.v4f32(<4 x float> %f)
  %r = fptosi float %most to i32
  ret i32 %r
}

define { double, double } @sine_and_cosine(double %x) {
  %r = call { double, double } @llvm.sincos.f64(double %x) ; check: sin
  ret { double, double } %r ; check: cos
}
