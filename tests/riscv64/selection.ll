; `cargo xtask conformance riscv64` runs programs. This checks which instructions are chosen.
; test: riscv64
target triple = "riscv64-unknown-linux-gnu"

@variable = dso_local global i32 0
@thread = external thread_local global i32

define signext i32 @words_keep_their_signs(i32 signext %a, ptr %p) {
  ; check-not: sext.w
  %b = load i32, ptr %p
  %sum = add i32 %a, %b
  %mixed = xor i32 %sum, %a
  %less = icmp slt i32 %mixed, %b
  %r = select i1 %less, i32 %mixed, i32 %a
  ret i32 %r
}

define i1 @unpromised_word_is_extended(i32 %a) {
  ; check: sext.w a0, a0
  %r = icmp slt i32 %a, 5
  ret i1 %r
}

define i64 @load_extends_for_its_user(ptr %p) {
  ; check: lh a0, 6(a0)
  %address = getelementptr i8, ptr %p, i64 6
  %narrow = load i16, ptr %address
  %r = sext i16 %narrow to i64
  ret i64 %r
}

define i64 @mask_in_two_steps() {
  ; check: lui a0, 1048560
  ; check: srli a0, a0, 16
  ret i64 281474976710655
}

define i32 @variable_in_two_steps() {
  ; check: auipc a0, %pcrel_hi(variable)
  ; check: lw a0, %pcrel_lo(
  %r = load i32, ptr @variable
  ret i32 %r
}

define ptr @thread_local() {
  ; check: auipc a0, %tls_ie_pcrel_hi(thread)
  ; check: add a0, a0, tp
  %r = call ptr @llvm.threadlocal.address(ptr @thread)
  ret ptr %r
}

define i16 @unaligned_load(ptr %p) {
  ; check-not: lh
  %r = load i16, ptr %p, align 1
  ret i16 %r
}

define i32 @ordered(ptr %p, i32 %x) {
  ; check: fence rw, w
  ; check: amoadd.w.aq
  store atomic i32 %x, ptr %p release, align 4
  %r = atomicrmw add ptr %p, i32 %x acquire
  ret i32 %r
}

define double @round_to_even(double %x) {
  ; check: fcvt.l.d t6, fa0, rne
  %r = call double @llvm.roundeven(double %x)
  ret double %r
}

define i64 @sum_by_pointer(ptr %p) {
entry:
  ; check-not: slli
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %sum = phi i64 [0, %entry], [%r, %loop]
  %address = getelementptr inbounds i64, ptr %p, i64 %i
  %x = load i64, ptr %address
  %r = add i64 %sum, %x
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 200
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %r
}

define ptr @unsigned_index(ptr %p, i32 %i) #0 {
  ; check: sh3add.uw a0, a1, a0
  %wide = zext i32 %i to i64
  %r = getelementptr i64, ptr %p, i64 %wide
  ret ptr %r
}

define i64 @single_bit(i64 %x) #0 {
  ; check: bseti a0, a0, 40
  %r = or i64 %x, 1099511627776
  ret i64 %r
}

define i64 @choice_without_branch(i64 %c, i64 %a, i64 %b) #0 {
  ; check: czero.eqz a2, a2, a0
  ; check: czero.nez a1, a1, a0
  %is_zero = icmp eq i64 %c, 0
  %r = select i1 %is_zero, i64 %a, i64 %b
  ret i64 %r
}

define <4 x i32> @lanes_with_a_number(<4 x i32> %x) #1 {
  ; check: vsetivli zero, 4, e32, m1, ta, ma
  ; check: vadd.vi v8, v8, 5
  %r = add <4 x i32> %x, splat (i32 5)
  ret <4 x i32> %r
}

define void @lanes_are_widened(ptr %p) #1 {
  ; check-not: vrgather
  ; check: vsext.vf2
  %narrow = load <8 x i16>, ptr %p
  %wide = sext <8 x i16> %narrow to <8 x i32>
  store <8 x i32> %wide, ptr %p
  ret void
}

define <8 x i16> @lanes_are_narrowed(ptr %p) #1 {
  ; check: vsetivli zero, 4, e16, mf2, ta, ma
  ; check: vnsrl.wi
  ; check: vslideup.vi
  %wide = load <8 x i32>, ptr %p
  %narrow = trunc <8 x i32> %wide to <8 x i16>
  ret <8 x i16> %narrow
}

define void @uniform_constants_are_packed(ptr %p) #1 {
  ; check: vse64.v
  %second = getelementptr i64, ptr %p, i64 1
  %a = load i64, ptr %p
  %b = load i64, ptr %second
  %x = add i64 %a, 3
  %y = add i64 %b, 3
  store i64 %x, ptr %p
  store i64 %y, ptr %second
  ret void
}

define void @other_constants_cost_too_much(ptr %p) #1 {
  ; check-not: vse64.v
  %second = getelementptr i64, ptr %p, i64 1
  %a = load i64, ptr %p
  %b = load i64, ptr %second
  %x = add i64 %a, 3
  %y = add i64 %b, 70
  store i64 %x, ptr %p
  store i64 %y, ptr %second
  ret void
}

attributes #0 = { "target-features"="+zba,+zbb,+zbs,+zicond" }
attributes #1 = { "target-features"="+v" }

define void @clobbers_the_frame_pointer() "frame-pointer"="all" {
  ; check: sd s0
  call void asm sideeffect "", "~{x8}"()
  ret void
}
