; Examples of the simplifier's rules that random expressions seldom reach, with near misses.
; test: simplify

@first = global [32 x i8] zeroinitializer
@second = global [32 x i8] zeroinitializer
@text = constant [4 x i8] c"abc\00"

declare i64 @strlen(ptr)
declare double @sqrt(double)
declare float @powf(float, float)
declare i32 @strcmp(ptr, ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @abs(i32)

define i4 @sub_common_term(i4 %a, i4 %b) {
  %x = add i4 %a, %b
  %y = add i4 %a, 3
  %r = sub i4 %x, %y
  ret i4 %r ; check: add i4 %1, -3
}

define i4 @sub_constant_sub(i4 %a) {
  %x = sub i4 3, %a
  %r = sub i4 5, %x
  ret i4 %r ; check: add i4 %0, 2
}

define i8 @mul_exact_quotient(i8 %a) {
  %x = sdiv exact i8 %a, 3
  %r = mul i8 %x, 3
  ret i8 %r ; check: ret i8 %0
}

define i8 @mul_inexact_quotient(i8 %a) {
  %x = sdiv i8 %a, 3
  %r = mul i8 %x, 3
  ret i8 %r ; check-not: ret i8 %0
}

define i8 @sdiv_mul(i8 %a) {
  %x = mul nsw i8 %a, 3
  %r = sdiv i8 %x, 3
  ret i8 %r ; check: ret i8 %0
}

define i8 @sdiv_wrapping_mul(i8 %a) {
  %x = mul i8 %a, 3
  %r = sdiv i8 %x, 3
  ret i8 %r ; check-not: ret i8 %0
}

define i64 @udiv_narrow(i4 %a, i4 %b) {
  %x = zext i4 %a to i64
  %y = zext i4 %b to i64
  %r = udiv i64 %x, %y
  ret i64 %r ; check: udiv i32
}

define i4 @or_complement(i4 %a) {
  %x = xor i4 %a, -1
  %r = or i4 %x, %a
  ret i4 %r ; check: ret i4 -1
}

define i8 @bitwise_zext(i4 %a, i4 %b) {
  %x = zext i4 %a to i8
  %y = zext i4 %b to i8
  %r = xor i8 %x, %y
  ret i8 %r ; check: xor i4
}

define i8 @rotate_constant(i8 %a) {
  %x = shl i8 %a, 3
  %y = lshr i8 %a, 5
  %r = or i8 %x, %y
  ret i8 %r ; check: llvm.fshl
}

define i8 @rotate_short(i8 %a) {
  %x = shl i8 %a, 3
  %y = lshr i8 %a, 4
  %r = or i8 %x, %y
  ret i8 %r ; check-not: llvm.fsh
}

define i4 @rotate_variable(i4 %a, i4 %n) {
  %m = sub i4 4, %n
  %x = shl i4 %a, %m
  %y = lshr i4 %a, %n
  %r = or i4 %x, %y
  ret i4 %r ; check: llvm.fshr
}

define i4 @rotate_masked(i4 %a, i4 %n) {
  %l = and i4 %n, 3
  %m = sub i4 0, %n
  %k = and i4 %m, 3
  %x = shl i4 %a, %l
  %y = lshr i4 %a, %k
  %r = or i4 %x, %y
  ret i4 %r ; check: llvm.fshl
}

define i64 @reassembled(i64 %a) {
  %l = trunc i64 %a to i32
  %s = lshr i64 %a, 32
  %h = shl i64 %s, 32
  %z = zext i32 %l to i64
  %r = or i64 %h, %z
  ret i64 %r ; check: ret i64 %0
}

define i32 @reassembled_narrow(i32 %a) {
  %l = and i32 %a, 255
  %s = lshr i32 %a, 8
  %h = shl i32 %s, 8
  %t = trunc i32 %a to i8
  %z = zext i8 %t to i32
  %r = or i32 %h, %z
  %u = zext i8 %t to i32
  %q = add i32 %r, %u
  ret i32 %q ; check: add i32 %0
}

define i32 @byte_swap(i32 %a) {
  %b0 = shl i32 %a, 24
  %s1 = shl i32 %a, 8
  %b1 = and i32 %s1, 16711680
  %s2 = lshr i32 %a, 8
  %b2 = and i32 %s2, 65280
  %b3 = lshr i32 %a, 24
  %x = or i32 %b0, %b1
  %y = or i32 %x, %b2
  %r = or i32 %y, %b3
  ret i32 %r ; check: llvm.bswap
}

define i8 @ashr_shl_zext(i4 %a) {
  %x = zext i4 %a to i8
  %y = shl i8 %x, 4
  %r = ashr i8 %y, 4
  ret i8 %r ; check: sext i4 %0
}

define i32 @bitcast_twice(i32 %a) {
  %x = bitcast i32 %a to float
  %y = bitcast float %x to i32
  %r = bitcast i32 %y to i32
  ret i32 %r ; check: ret i32 %0
}

define i8 @cast_undef(i4 %a) {
  %x = trunc i8 undef to i4
  %y = zext i4 %x to i8
  %r = add i8 %y, 1
  ret i8 %r ; check: ret i8 1
}

define float @round_trip(float %a) {
  %x = fpext float %a to double
  %r = fptrunc double %x to float
  ret float %r ; check: ret float %0
}

define double @lossy_round_trip(double %a) {
  %x = fptrunc double %a to float
  %r = fpext float %x to double
  ret double %r ; check: fptrunc
}

define double @uitofp_non_negative(i4 %a) {
  %x = zext i4 %a to i64
  %r = uitofp i64 %x to double
  ret double %r ; check: sitofp
}

define i1 @eq_byte_swap(i16 %a) {
  %x = call i16 @llvm.bswap.i16(i16 %a)
  %r = icmp eq i16 %x, 256
  ret i1 %r ; check: icmp eq i16 %0, 1
}

define i1 @eq_byte_swaps(i16 %a, i16 %b) {
  %x = call i16 @llvm.bswap.i16(i16 %a)
  %y = call i16 @llvm.bswap.i16(i16 %b)
  %r = icmp ne i16 %x, %y
  ret i1 %r ; check-not: bswap
}

define i1 @zero_three_way(i4 %a, i4 %b) {
  %g = icmp sgt i4 %a, %b
  %l = icmp slt i4 %a, %b
  %x = zext i1 %g to i8
  %y = zext i1 %l to i8
  %d = sub i8 %x, %y
  %r = icmp eq i8 %d, 0
  ret i1 %r ; check: icmp eq i4 %0, %1
}

define i1 @zero_address(i64 %a) {
  %p = inttoptr i64 %a to ptr
  %r = icmp eq ptr %p, null
  ret i1 %r ; check: icmp eq i64 %0, 0
}

define i1 @zero_field(i8 %a) {
  %x = lshr i8 %a, 2
  %y = and i8 %x, 5
  %r = icmp ne i8 %y, 0
  ret i1 %r ; check: and i8 %0, 20
}

define i1 @zero_srem(i8 %a) {
  %x = srem i8 %a, 4
  %r = icmp eq i8 %x, 0
  ret i1 %r ; check: and i8 %0, 3
}

define i1 @icmp_zexts(i4 %a, i4 %b) {
  %x = zext i4 %a to i8
  %y = zext i4 %b to i8
  %r = icmp slt i8 %x, %y
  ret i1 %r ; check: icmp ult i4
}

define i1 @icmp_sexts(i4 %a, i4 %b) {
  %x = sext i4 %a to i8
  %y = sext i4 %b to i8
  %r = icmp ult i8 %x, %y
  ret i1 %r ; check: icmp ult i4
}

define i1 @icmp_common_term(i4 %a, i4 %b) {
  %x = add nsw i4 %a, 3
  %y = add nsw i4 %b, 3
  %r = icmp slt i4 %x, %y
  ret i1 %r ; check-not: add
}

define i1 @icmp_wrapping_term(i4 %a, i4 %b) {
  %x = add nsw i4 %a, 3
  %y = add i4 %b, 3
  %r = icmp slt i4 %x, %y
  ret i1 %r ; check: add
}

define i4 @mul_affine(i4 %a) {
  %x = mul nsw i4 %a, 3
  %y = add i4 %x, 1
  %r = mul i4 %y, 7 ; check: mul i4 %0, 5
  ret i4 %r
}

define i4 @zext_not_bool(i4 range(i4 0, 2) %byte) {
  %bit = trunc i4 %byte to i1
  %not = xor i1 %bit, true
  %r = zext i1 %not to i4 ; check-not: zext
  ret i4 %r
}

define i1 @eq_objects() {
  %r = icmp eq ptr @first, @second
  ret i1 %r ; check: ret i1 false
}

define i1 @eq_past_the_end() {
  %p = getelementptr i8, ptr @first, i64 32
  %r = icmp eq ptr %p, @second
  ret i1 %r ; check: icmp
}

define i1 @both_zero(i4 %a, i4 %b) {
  %x = icmp eq i4 %a, 0
  %y = icmp eq i4 %b, 0
  %r = and i1 %x, %y
  ret i1 %r ; check: or i4
}

define i1 @both_zero_lazily(i4 %a, i4 %b) {
  %x = icmp eq i4 %a, 0
  %y = icmp eq i4 %b, 0
  %r = select i1 %x, i1 %y, i1 false
  ret i1 %r ; check: select
}

define i1 @one_bit(i8 %a) {
  %x = icmp eq i8 %a, 65
  %y = icmp eq i8 %a, 97
  %r = or i1 %x, %y
  ret i1 %r ; check: or i8 %0, 32
}

define i8 @select_abs(i8 %a) {
  %c = icmp slt i8 %a, 0
  %n = sub i8 0, %a
  %r = select i1 %c, i8 %n, i8 %a
  ret i8 %r ; check: llvm.abs
}

define i8 @freeze() {
  %x = freeze i8 poison
  %r = freeze i8 %x
  ret i8 %r ; check: ret i8 0
}

define i1 @not_fcmp(double %a, double %b) {
  %c = fcmp olt double %a, %b
  %r = xor i1 %c, true
  ret i1 %r ; check: fcmp uge
}

define double @float_identities(double %a) {
  %x = fneg double %a
  %y = fneg double %x
  %z = fmul double %y, 1.0
  %w = fadd double %z, -0.0
  %r = fsub double %w, 0.0
  ret double %r ; check: ret double %0
}

define double @fadd_positive_zero(double %a) {
  %r = fadd double %a, 0.0
  ret double %r ; check: fadd
}

define float @fdiv_power(float %a) {
  %r = fdiv float %a, 4.0
  ret float %r ; check: fmul
}

define float @fdiv_other(float %a) {
  %r = fdiv float %a, 3.0
  ret float %r ; check: fdiv
}

define double @fadd_fneg(double %a, double %b) {
  %n = fneg double %b
  %r = fadd double %a, %n
  ret double %r ; check: fsub
}

define double @fabs_twice(double %a) {
  %x = call double @llvm.fabs.f64(double %a)
  %r = call double @llvm.fabs.f64(double %x)
  ret double %r ; check: ret double %2
}

define i32 @float_constants() {
  %x = sitofp i32 -7 to double
  %y = fdiv double %x, 2.0
  %z = fptrunc double %y to float
  %r = fptosi float %z to i32
  ret i32 %r ; check: ret i32 -3
}

define i16 @vector_constants() {
  %x = add <2 x i8> <i8 1, i8 2>, <i8 3, i8 4>
  %r = bitcast <2 x i8> %x to i16
  ret i16 %r ; check: ret i16 1540
}

define i8 @expect(i8 %a) {
  %r = call i8 @llvm.expect.i8(i8 %a, i8 0)
  ret i8 %r ; check: ret i8 %0
}

define i1 @is_constant() {
  %r = call i1 @llvm.is.constant.i8(i8 3)
  ret i1 %r ; check: ret i1 true
}

define i64 @object_size() {
  %p = getelementptr i8, ptr @first, i64 4
  %r = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %r ; check: ret i64 28
}

define i64 @object_size_dynamic(i64 %at) {
  %p = getelementptr i8, ptr @first, i64 %at
  %r = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 true)
  ret i64 %r ; check: sub i64 32,
}

define i8 @reverse_twice(i8 %a) {
  %x = call i8 @llvm.bitreverse.i8(i8 %a)
  %r = call i8 @llvm.bitreverse.i8(i8 %x)
  ret i8 %r ; check: ret i8 %0
}

define i8 @abs_non_negative(i8 %a) {
  %x = lshr i8 %a, 1
  %r = call i8 @llvm.abs.i8(i8 %x, i1 false)
  ret i8 %r ; check-not: abs
}

define i4 @fshl_zero(i4 %a, i4 %b) {
  %r = call i4 @llvm.fshl.i4(i4 %a, i4 %b, i4 0)
  ret i4 %r ; check: ret i4 %0
}

define i8 @count_non_zero(i8 %a) {
  %x = or i8 %a, 4
  %r = call i8 @llvm.ctlz.i8(i8 %x, i1 false)
  ret i8 %r ; check: i1 true
}

define i8 @extract_inserted(i8 %a) {
  %x = insertvalue {i8, i8} zeroinitializer, i8 %a, 1
  %p = extractvalue {i8, i8} %x, 0
  %q = extractvalue {i8, i8} %x, 1
  %r = add i8 %p, %q
  ret i8 %r ; check: ret i8 %0
}

define i1 @extract_overflow() {
  %x = call {i8, i1} @llvm.sadd.with.overflow.i8(i8 100, i8 28)
  %r = extractvalue {i8, i1} %x, 1
  ret i1 %r ; check: ret i1 true
}

define i8 @lanes(i8 %a) {
  %x = insertelement <2 x i8> <i8 0, i8 5>, i8 %a, i32 1
  %p = extractelement <2 x i8> %x, i32 0
  %q = extractelement <2 x i8> %x, i32 1
  %r = add i8 %p, %q
  ret i8 %r ; check: ret i8 %0
}

define i8 @lane_out_of_range(i16 %a) {
  %x = bitcast i16 %a to <2 x i8>
  %r = extractelement <2 x i8> %x, i32 2
  ret i8 %r ; check: ret i8 poison
}

define i1 @offsets(i64 %i) {
  %b = getelementptr i8, ptr @first, i64 %i
  %p = getelementptr i32, ptr %b, i64 1
  %q = getelementptr i8, ptr %p, i64 -4
  %r = icmp eq ptr %q, %b
  ret i1 %r ; check: ret i1 true
}

define i64 @offset_of() {
  %p = getelementptr i32, ptr null, i64 3
  %r = ptrtoint ptr %p to i64
  ret i64 %r ; check: ret i64 12
}

define ptr @index_step(i4 %a) {
  %x = add nsw i4 %a, 2
  %i = sext i4 %x to i64
  %r = getelementptr i16, ptr @first, i64 %i
  ret ptr %r ; check: i64 4
}

define ptr @index_wrapping_step(i4 %a) {
  %x = add i4 %a, 2
  %i = sext i4 %x to i64
  %r = getelementptr i16, ptr @first, i64 %i
  ret ptr %r ; check: add i4
}

define ptr @index_shl(i64 %a) {
  %i = shl i64 %a, 1
  %r = getelementptr i16, ptr @first, i64 %i
  ret ptr %r ; check-not: shl
}

define ptr @index_quotient(i64 %a) {
  %i = sdiv exact i64 %a, 24
  %r = getelementptr [24 x i8], ptr @first, i64 %i
  ret ptr %r ; check-not: sdiv
}

define i64 @difference_constant(i64 %i) {
  %p = getelementptr i8, ptr @first, i64 %i
  %q = getelementptr i8, ptr %p, i64 5
  %x = ptrtoint ptr %q to i64
  %y = ptrtoint ptr %p to i64
  %r = sub i64 %x, %y
  ret i64 %r ; check: ret i64 5
}

define i64 @difference_index(i64 %i) {
  %p = getelementptr i32, ptr @first, i64 %i
  %x = ptrtoint ptr %p to i64
  %y = ptrtoint ptr @first to i64
  %r = sub i64 %x, %y
  ret i64 %r ; check: shl i64 %0, 2
}

define i64 @strlen_constant() {
  %r = call i64 @strlen(ptr @text)
  ret i64 %r ; check: ret i64 3
}

define double @sqrt_constant() {
  %r = call double @sqrt(double 6.25)
  ret double %r ; check: ret double 2.5
}

define double @sqrt_sets_errno() {
  %r = call double @sqrt(double -1.0)
  ret double %r ; check: call double @sqrt
}

define float @pow_square(float %a) {
  %r = call float @powf(float %a, float 2.0)
  ret float %r ; check: fmul float
}

define i64 @strlen_variable() {
  %r = call i64 @strlen(ptr @first)
  ret i64 %r ; check: call
}

define i64 @strlen_no_builtin() {
  %r = call i64 @strlen(ptr @text) nobuiltin
  ret i64 %r ; check: call
}

define i32 @strcmp_constant() {
  %p = getelementptr i8, ptr @text, i64 1
  %r = call i32 @strcmp(ptr @text, ptr %p)
  ret i32 %r ; check: ret i32 -1
}

define i32 @memcmp_nothing() {
  %r = call i32 @memcmp(ptr @first, ptr @second, i64 0)
  ret i32 %r ; check: ret i32 0
}

define i1 @memcmp_small() {
  %c = call i32 @memcmp(ptr @first, ptr @text, i64 2)
  %r = icmp eq i32 %c, 0
  ret i1 %r ; check: icmp eq i16 .., 25185
}

define i1 @memcmp_overlapping(i8 %a, i1 %late) {
  store i32 6513249, ptr @first
  %index = select i1 %late, i64 2, i64 1
  %byte = getelementptr i8, ptr @first, i64 %index
  store i8 %a, ptr %byte
  %c = call i32 @memcmp(ptr @first, ptr @text, i64 3) ; check-not: @memcmp(
  %r = icmp slt i32 %c, 0
  ret i1 %r
}

define i4 @select_own_zero(i4 %a, i4 %b) {
  %d = sub i4 %a, %b
  %same = icmp eq i4 %d, 0
  %r = select i1 %same, i4 0, i4 %d ; check-not: = select
  ret i4 %r
}

define i32 @abs_call(i32 %a) {
  %r = call i32 @abs(i32 %a)
  ret i32 %r ; check: llvm.abs
}

define i16 @load_constant() {
  %r = load i16, ptr @text
  ret i16 %r ; check: ret i16 25185
}

define i8 @load_known(i32 %a) {
  store i32 %a, ptr @first
  store i32 0, ptr @second
  %r = load i8, ptr @first
  ret i8 %r ; check: trunc i32 %0
}

define i8 @store_same() {
  %x = load i8, ptr @first
  store i8 %x, ptr @first
  store i8 poison, ptr @second
  %r = add i8 %x, 1
  ret i8 %r ; check-not: store
}

define i16 @copy_small(i8 %a) {
  call void @llvm.memset.p0.i64(ptr @first, i8 %a, i64 2, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr @second, ptr @first, i64 2, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr @first, ptr @second, i64 0, i1 false)
  %r = load i16, ptr @second
  ret i16 %r ; check-not: call
}

define i8 @phis(i1 %c, i4 %a) {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %nothing = phi i8 [ poison, %entry ], [ poison, %side ]
  %same = phi i4 [ %a, %entry ], [ %a, %side ]
  %one = phi i8 [ 1, %entry ], [ 0, %side ] ; check: phi i8
  %twin = phi i8 [ 1, %entry ], [ 0, %side ]
  %bit = trunc i8 %twin to i1 ; check: icmp ne i8
  %wide = zext i4 %same to i8 ; check: zext i4 %1
  %r = select i1 %bit, i8 %wide, i8 %one
  ret i8 %r
}

define i8 @load_at_join(i1 %c, i4 %a) {
entry:
  br i1 %c, label %stores, label %skips
stores:
  store i8 7, ptr @first
  br label %join
skips:
  br label %join ; check: load i8
join:
  %r = load i8, ptr @first ; check: phi i8
  ret i8 %r
}

define i8 @neg_zext(i1 %a) {
  %x = zext i1 %a to i8
  %r = sub i8 0, %x
  ret i8 %r ; check: sext i1
}

define i8 @and_ashr(i8 %a) {
  %x = ashr i8 %a, 2
  %r = and i8 %x, 7
  ret i8 %r ; check: lshr
}

define i8 @shl_shr_exact(i8 %a) {
  %x = ashr exact i8 %a, 3
  %r = shl i8 %x, 1
  ret i8 %r ; check: ashr i8 %0, 2
}

define i1 @between(i8 %a) {
  %x = icmp sgt i8 %a, -5
  %y = icmp slt i8 %a, 9
  %r = and i1 %x, %y
  ret i1 %r ; check: icmp ult i8 .., 13
}

define i8 @freeze_twice(i8 %a) {
  %x = freeze i8 %a
  %r = freeze i8 %x
  ret i8 %r ; check: ret i8 %2
}

define ptr @offset_global(i8 %a) {
  %zero = sub i8 %a, %a
  %index = add i8 %zero, 4
  %r = getelementptr i8, ptr @first, i8 %index
  ret ptr %r ; check: ret ptr getelementptr
}

define i8 @zext_trunc_signed(i8 %a) {
  %x = trunc nsw i8 %a to i4
  %r = zext nneg i4 %x to i8
  ret i8 %r ; check: ret i8 %0
}

define i32 @big_endian_load(i16 %a) {
  store i16 %a, ptr @first
  fence seq_cst
  %high = load i8, ptr @first
  %low = load i8, ptr getelementptr (i8, ptr @first, i64 1)
  %x = zext i8 %high to i32
  %y = zext i8 %low to i32
  %shifted = shl i32 %x, 8
  %r = or i32 %shifted, %y
  ret i32 %r ; check: llvm.bswap.i16
}

define i32 @loads_around_a_store(i8 %a) {
  %low = load i8, ptr @first
  %high = load i8, ptr getelementptr (i8, ptr @first, i64 1)
  store i8 %a, ptr @first
  %x = zext i8 %high to i32
  %y = zext i8 %low to i32
  %shifted = shl i32 %x, 8
  %r = or i32 %shifted, %y
  ret i32 %r ; check-not: load i16
}

define i4 @narrow_rotation(i4 %a, i4 %n) {
  %x = zext i4 %a to i8
  %w = zext i4 %n to i8
  %l = and i8 %w, 3
  %m = sub i8 0, %w
  %r = and i8 %m, 3
  %high = shl i8 %x, %l
  %low = lshr i8 %x, %r
  %both = or i8 %high, %low
  %t = trunc i8 %both to i4
  ret i4 %t ; check: fshl
}

define i4 @narrow_shifts_too_far(i4 %a, i4 %n) {
  %x = zext i4 %a to i8
  %w = zext i4 %n to i8
  %l = and i8 %w, 7
  %m = sub i8 0, %w
  %r = and i8 %m, 3
  %high = shl i8 %x, %l
  %low = lshr i8 %x, %r
  %both = or i8 %high, %low
  %t = trunc i8 %both to i4
  ret i4 %t ; check-not: fshl
}

define i8 @field_moved(i8 %a) {
  %x = lshr i8 %a, 1
  %y = and i8 %x, 7
  %r = shl i8 %y, 4 ; check: shl i8 %0, 3
  ret i8 %r ; check: and i8 %2, 112
}

; Floating point.

define i1 @quotient_of_magnitudes(double %x, double %y) {
  %a = call double @llvm.fabs.f64(double %x)
  %b = call double @llvm.fabs.f64(double %y)
  %q = fdiv double %a, %b
  %r = fcmp olt double %q, 0.0
  ret i1 %r ; check: ret i1 false
}

define i1 @quotient_by_minus_zero(double %x, double %y) {
  %a = call double @llvm.fabs.f64(double %x)
  %b = call double @llvm.sqrt.f64(double %y)
  %q = fdiv double %a, %b
  %r = fcmp olt double %q, 0.0 ; check: fcmp
  ret i1 %r
}

define i1 @square_may_be_nan(double %x) {
  %q = fmul double %x, %x
  %r = fcmp oge double %q, 0.0 ; check: fcmp
  ret i1 %r
}

define i1 @converted_is_a_number(i8 %n) {
  %q = sitofp i8 %n to double
  %r = fcmp uno double 0.0, %q
  ret i1 %r ; check: ret i1 false
}

define double @magnitude_of_unsigned(i8 %n) {
  %q = uitofp i8 %n to double
  %r = call double @llvm.fabs.f64(double %q) ; check-not: fabs
  ret double %r
}

define double @magnitude_of_negation(double %x) {
  %q = fneg double %x ; check-not: fneg
  %r = call double @llvm.fabs.f64(double %q)
  ret double %r
}

define double @plus_zero_changes_minus_zero(double %x) {
  %r = fadd double %x, 0.0 ; check: fadd
  ret double %r
}

define double @plus_zero_on_converted(i8 %n) {
  %x = sitofp i8 %n to double
  %r = fadd double %x, 0.0 ; check-not: fadd
  ret double %r
}

define double @from_minus_zero(double %x) {
  %r = fsub double -0.0, %x ; check: fneg
  ret double %r
}

define double @from_plus_zero(double %x) {
  %r = fsub double 0.0, %x ; check: fsub
  ret double %r
}

define double @minus_itself(double %x) {
  %r = fsub nnan double %x, %x
  ret double %r ; check: ret double 0
}

define double @minus_itself_may_be_nan(double %x) {
  %r = fsub double %x, %x ; check: fsub
  ret double %r
}

define double @times_minus_one(double %x) {
  %r = fmul double %x, -1.0 ; check: fneg
  ret double %r
}

define double @times_zero(double %x) {
  %p = fmul nnan nsz double %x, 0.0
  %r = call double @llvm.fabs.f64(double %p)
  ret double %r ; check: ret double 0
}

define double @times_zero_has_a_sign(double %x) {
  %r = fmul nnan double %x, 0.0 ; check: fmul
  ret double %r
}

define double @over_itself(double %x) {
  %r = fdiv nnan double %x, %x ; check-not: fdiv
  ret double %r
}

define double @inexact_inverse(double %x) {
  %r = fdiv double %x, 3.0 ; check: fdiv
  ret double %r
}

define <2 x float> @allowed_inverse(<2 x float> %x) {
  %r = fdiv arcp <2 x float> %x, splat (float 3.0) ; check: fmul
  ret <2 x float> %r
}

define double @negations_cancel(double %x, double %y) {
  %a = fneg double %x ; check-not: fneg
  %b = fneg double %y
  %r = fmul double %a, %b
  ret double %r
}

define double @sum_undone(i8 %n) {
  %x = sitofp i8 %n to double
  %a = fadd fast double %x, 1.5
  %r = fsub fast double %a, 1.5
  ret double %r ; check: ret double %2
}

define double @sum_that_rounds(double %x) {
  %a = fadd double %x, 1.5
  %r = fsub fast double %a, 1.5 ; check: fsub
  ret double %r
}

define double @difference_undone(i8 %n) {
  %x = sitofp i8 %n to double
  %a = fsub fast double %x, 1.5
  %r = fadd fast double %a, 1.5
  ret double %r ; check: ret double %2
}

define double @constants_regrouped(double %x) {
  %a = fmul fast double %x, 3.0
  %r = fmul fast double %a, 4.0 ; check: fmul fast double %0,
  ret double %r
}

define double @least_of_one(double %x) {
  %r = call double @llvm.minnum.f64(double %x, double %x)
  ret double %r ; check: ret double %0
}

; Minimum and maximum.

define i4 @select_of_maximum(i4 %a, i4 %b) {
  %m = call i4 @llvm.smax.i4(i4 %a, i4 %b)
  %c = icmp sgt i4 %a, %b
  %r = select i1 %c, i4 %a, i4 %m ; check-not: = select
  ret i4 %r
}

define i4 @select_of_other_maximum(i4 %a, i4 %b) {
  %m = call i4 @llvm.umax.i4(i4 %a, i4 %b)
  %c = icmp sgt i4 %a, %b
  %r = select i1 %c, i4 %a, i4 %m ; check: = select
  ret i4 %r
}

define i4 @minimum_of_maximum(i4 %a, i4 %b) {
  %m = call i4 @llvm.umax.i4(i4 %a, i4 %b)
  %r = call i4 @llvm.umin.i4(i4 %m, i4 %a)
  ret i4 %r ; check: ret i4 %0
}

define i4 @maximum_twice(i4 %a, i4 %b) {
  %m = call i4 @llvm.umax.i4(i4 %a, i4 %b)
  %r = call i4 @llvm.umax.i4(i4 %b, i4 %m)
  ret i4 %r ; check: ret i4 %3
}

define <2 x i4> @select_of_blend(<2 x i4> %a, <2 x i4> %b) {
  %m = call <2 x i4> @llvm.umin.v2i4(<2 x i4> %a, <2 x i4> %b)
  %x = shufflevector <2 x i4> %m, <2 x i4> %b, <2 x i32> <i32 0, i32 3>
  %c = icmp ult <2 x i4> %a, %b
  %r = select <2 x i1> %c, <2 x i4> %a, <2 x i4> %x ; check-not: = select
  ret <2 x i4> %r
}

define <2 x i4> @select_of_shuffle(<2 x i4> %a, <2 x i4> %b) {
  %m = call <2 x i4> @llvm.umin.v2i4(<2 x i4> %a, <2 x i4> %b)
  %x = shufflevector <2 x i4> %m, <2 x i4> %b, <2 x i32> <i32 1, i32 3>
  %c = icmp ult <2 x i4> %a, %b
  %r = select <2 x i1> %c, <2 x i4> %a, <2 x i4> %x ; check: = select
  ret <2 x i4> %r
}

; Calls.

declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
declare ptr @__strcpy_chk(ptr, ptr, i64)
declare i32 @look(ptr) memory(argmem: read)

define ptr @check_that_passes(ptr %p, ptr %q) {
  %r = call ptr @__memcpy_chk(ptr %p, ptr %q, i64 24, i64 24) nomerge ; check: llvm.memcpy..i64 24
  ret ptr %r ; check: ret ptr %0
}

define ptr @check_that_fails(ptr %p, ptr %q) {
  %r = call ptr @__memcpy_chk(ptr %p, ptr %q, i64 25, i64 24) ; check: @__memcpy_chk
  ret ptr %r
}

define i8 @checked_copy_still_writes(ptr %p) {
  store i8 1, ptr %p
  %r = call ptr @__strcpy_chk(ptr %p, ptr @text, i64 4)
  %x = load i8, ptr %p
  ret i8 %x ; check: ret i8 97
}

define i8 @check_of_unknown_room(ptr %p, ptr %q) {
  store i8 1, ptr %p
  %r = call ptr @__strcpy_chk(ptr %p, ptr %q, i64 -1) ; check: @strcpy(
  %x = load i8, ptr %p ; check: load
  ret i8 %x
}

define i32 @same_call(ptr %p, ptr noalias %q) {
  %a = call i32 @look(ptr %p)
  store i8 1, ptr %q
  %b = call i32 @look(ptr %p)
  %r = sub i32 %a, %b
  ret i32 %r ; check: ret i32 0
}

define i32 @same_call_after_a_write(ptr %p, ptr %q) {
  %a = call i32 @look(ptr %p)
  store i8 1, ptr %q
  %b = call i32 @look(ptr %p)
  %r = sub i32 %a, %b ; check: sub
  ret i32 %r
}

define i32 @same_marked_call(ptr %p) {
  %a = call i32 @look(ptr %p) nomerge
  %b = call i32 @look(ptr %p) nomerge
  %r = sub i32 %a, %b ; check: sub
  ret i32 %r
}

declare void @stop() noreturn

define i8 @nothing_follows_a_trap(i1 %c, i8 %a) {
entry:
  br i1 %c, label %fail, label %end
fail:
  call void @llvm.trap()
  %b = add i8 %a, 1 ; check: unreachable
  br label %end
end:
  %r = phi i8 [ %a, %entry ], [ %b, %fail ]
  ret i8 %r ; check: ret i8 %1
}

define void @debug_trap_returns() {
  call void @llvm.debugtrap()
  call void @stop() ; check: @stop
  ret void ; check: unreachable
}

declare ptr @memchr(ptr, i32, i64) memory(argmem: read)

define i1 @memchr_constant(i32 %byte) {
  %found = call ptr @memchr(ptr @text, i32 %byte, i64 2) ; check-not: call
  %r = icmp ne ptr %found, null
  ret i1 %r
}

define ptr @memchr_past_the_text(i32 %byte) {
  %r = call ptr @memchr(ptr @text, i32 %byte, i64 5) ; check: call
  ret ptr %r
}

define i1 @eq_offsets() {
  %object = alloca [8 x i8]
  %end = getelementptr i8, ptr %object, i64 8
  %r = icmp eq ptr %object, %end
  ret i1 %r ; check: ret i1 false
}

define i1 @icmp_indices(i4 %a, i4 %b) {
  %middle = getelementptr inbounds i8, ptr @first, i64 16
  %i = sext i4 %a to i64
  %j = sext i4 %b to i64
  %p = getelementptr inbounds i16, ptr %middle, i64 %i
  %q = getelementptr inbounds i16, ptr %middle, i64 %j
  %r = icmp ult ptr %p, %q ; check: icmp slt i4
  ret i1 %r
}

define i1 @icmp_indices_that_may_wrap(ptr %base, i64 %i) {
  %p = getelementptr i16, ptr %base, i64 %i
  %r = icmp eq ptr %p, %base ; check: icmp eq ptr
  ret i1 %r
}

define i4 @load_select(i4 %a, i4 %b) {
  %own = alloca i4
  store i4 %a, ptr %own
  store i4 %b, ptr @first
  %less = icmp ult i4 %a, %b
  %p = select i1 %less, ptr %own, ptr @first
  %r = load i4, ptr %p ; check-not: load i4
  ret i4 %r
}

define i4 @load_select_of_unknown(i1 %c, ptr %other) {
  %own = alloca i4
  %p = select i1 %c, ptr %own, ptr %other ; check: select
  %r = load i4, ptr %p ; check: load
  ret i4 %r
}

define i4 @load_select_of_changed(i1 %c, i4 %a) {
  store i4 1, ptr @first
  store i4 2, ptr @second
  %p = select i1 %c, ptr @first, ptr @second
  store i4 %a, ptr %p
  %q = select i1 %c, ptr @second, ptr @first
  %r = load i4, ptr %q ; check: load
  ret i4 %r
}

define i8 @load_address_phi(i1 %c, i8 %a) {
start:
  %own = alloca i16
  store i16 300, ptr %own
  br i1 %c, label %other, label %join
other:
  %field = getelementptr i8, ptr @first, i64 1
  store i8 %a, ptr %field
  br label %join
join:
  %p = phi ptr [ %own, %start ], [ @first, %other ] ; check: phi i8
  %second = getelementptr i8, ptr %p, i64 1
  %r = load i8, ptr %second
  ret i8 %r
}

define ptr @phi_same_address(i1 %c, ptr %base) {
  br i1 %c, label %left, label %right
left:
  %p = getelementptr inbounds i8, ptr %base, i64 8
  br label %join
right:
  %q = getelementptr i8, ptr %base, i64 8
  br label %join
join:
  %r = phi ptr [ %p, %left ], [ %q, %right ] ; check-not: phi
  ret ptr %r
}

define i1 @order_test(i4 %a, i4 %b) {
  %o = call i8 @llvm.scmp.i8.i4(i4 %a, i4 %b)
  %r = icmp ne i8 %o, 1
  ret i1 %r ; check: icmp sle i4 %0, %1
}

define i1 @order_test_biased(i4 %a, i4 %b) {
  %o = call i2 @llvm.ucmp.i2.i4(i4 %a, i4 %b)
  %x = add i2 %o, 1
  %r = icmp ult i2 %x, 2
  ret i1 %r ; check: icmp ule i4 %0, %1
}

define i1 @order_test_known(i4 %a, i4 %b) {
  %o = call i3 @llvm.ucmp.i3.i4(i4 %a, i4 %b)
  %x = zext i3 %o to i8
  %r = icmp eq i8 %x, 3
  ret i1 %r ; check: ret i1 false
}

define i4 @order_reversed(i4 %a, i4 %b) {
  %o = call i4 @llvm.ucmp.i4.i4(i4 %a, i4 %b)
  %r = sub i4 0, %o
  ret i4 %r ; check: @llvm.ucmp.i4.i4(i4 %1, i4 %0)
}

define i4 @overflow_impossible(i2 %a, i2 %b) {
  %x = zext i2 %a to i4
  %y = zext i2 %b to i4
  %o = call { i4, i1 } @llvm.sadd.with.overflow.i4(i4 %x, i4 %y)
  %sum = extractvalue { i4, i1 } %o, 0
  %wraps = extractvalue { i4, i1 } %o, 1
  %r = select i1 %wraps, i4 0, i4 %sum
  ret i4 %r ; check-not: overflow.i4
}

define i1 @overflow_possible(i2 %a, i2 %b) {
  %x = zext i2 %a to i4
  %y = zext i2 %b to i4
  %o = call { i4, i1 } @llvm.smul.with.overflow.i4(i4 %x, i4 %y)
  %r = extractvalue { i4, i1 } %o, 1
  ret i1 %r ; check: smul.with.overflow
}

define i6 @overflow_by_constant(i6 %a) {
  %o = call { i6, i1 } @llvm.umul.with.overflow.i6(i6 12, i6 %a)
  %product = extractvalue { i6, i1 } %o, 0
  %wraps = extractvalue { i6, i1 } %o, 1 ; check: icmp ugt i6 %0, 5
  %r = select i1 %wraps, i6 1, i6 %product
  ret i6 %r
}

define i4 @insert_extracted(i4 %a, i4 %b) {
  %o = call { i4, i1 } @llvm.uadd.with.overflow.i4(i4 %a, i4 %b)
  %sum = extractvalue { i4, i1 } %o, 0
  %wraps = extractvalue { i4, i1 } %o, 1
  %half = insertvalue { i4, i1 } poison, i4 %sum, 0
  %whole = insertvalue { i4, i1 } %half, i1 %wraps, 1
  %r = extractvalue { i4, i1 } %whole, 0
  ret i4 %r ; check-not: insertvalue
}

define i1 @icmp_select(i1 %c, i1 %bit) {
  %x = zext i1 %bit to i4
  %y = add i4 %x, -1
  %s = select i1 %c, i4 1, i4 %y
  %r = icmp eq i4 %s, 1
  ret i1 %r ; check: ret i1 %0
}

define i64 @select_null(i64 %a) {
  %p = getelementptr i8, ptr inttoptr (i64 1 to ptr), i64 %a
  %c = icmp eq ptr %p, null
  %s = select i1 %c, ptr null, ptr %p
  %r = ptrtoint ptr %s to i64
  ret i64 %r ; check-not: select i1
}

define i1 @trunc_sign(i4 %a) {
  %x = lshr i4 %a, 3
  %r = trunc i4 %x to i1
  ret i1 %r ; check: icmp slt i4 %0, 0
}

define i4 @phi_select(i1 %c, i4 %a) {
entry:
  %s = select i1 %c, i4 2, i4 %a
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %r = phi i4 [ %s, %entry ], [ 7, %other ]
  ret i4 %r ; check-not: select i1
}

; `undef` may be taken to equal the other operand, but not to be poison.
define i4 @phi_undef_beside_poison(i1 %c, i4 %a) {
entry:
  %sum = add nuw i4 %a, 1
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %kept = phi i4 [ %sum, %entry ], [ undef, %side ] ; check: phi i4
  %refined = phi i4 [ %a, %entry ], [ poison, %side ]
  %constant = phi i4 [ 3, %entry ], [ undef, %side ]
  %masked = and i4 %kept, %refined ; check: and i4 %6, %1
  %r = xor i4 %masked, %constant ; check: xor i4 %7, 3
  ret i4 %r
}
