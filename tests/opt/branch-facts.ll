; test: simplify

define i1 @implied(i8 %a) {
  %small = icmp ult i8 %a, 10
  br i1 %small, label %yes, label %no
yes:
  %positive = icmp sge i8 %a, 0
  ret i1 %positive ; check: ret i1 true
no:
  %large = icmp ugt i8 %a, 20 ; check: icmp ugt
  ret i1 %large
}

define i8 @case_value(i8 %a) {
  switch i8 %a, label %other [ i8 3, label %three  i8 4, label %shared  i8 5, label %shared ]
three:
  %x = add i8 %a, 1
  ret i8 %x ; check: ret i8 4
shared:
  ret i8 %a ; check: ret i8 %0
other:
  ret i8 0
}

define i8 @expected(i64 %a) {
  %hint = call i64 @llvm.expect.i64(i64 %a, i64 0)
  %c = icmp ne i64 %hint, 0
  br i1 %c, label %rare, label %usual ; check: !prof
rare:
  ret i8 1
usual:
  ret i8 2
}

define i8 @weaker_flags_win(i4 %a, i4 %b) {
  %x = add nsw i4 %a, %b ; check-not: nsw
  %y = add i4 %b, %a
  %r = zext i4 %y to i8
  ret i8 %r
}

define i32 @less_is_not_greater(float %a, float %b) {
  %less = fcmp olt float %a, %b
  br i1 %less, label %then, label %else
then:
  %greater = fcmp olt float %b, %a
  %never = zext i1 %greater to i32
  ret i32 %never          ; check-not: fcmp olt float %1, %0
else:
  %ordered = fcmp oge float %a, %b    ; check: fcmp oge
  %unless_nan = zext i1 %ordered to i32
  ret i32 %unless_nan
}

define i8 @shifted_sign(i8 %n) {
  %r = ashr i8 -1, %n
  ret i8 %r               ; check: ret i8 -1
}

; The two sums become one without `nsw`, which may then be negative.
define i1 @merged_with_a_promise(i4 %a, i4 %b) {
  %x = lshr i4 %a, 1
  %y = lshr i4 %b, 1
  %wraps = add i4 %x, %y
  %promises = add nsw i4 %x, %y
  %r = icmp slt i4 %wraps, 0 ; check: icmp slt
  ret i1 %r
}
; run: @merged_with_a_promise(-1, -1) == 1

; A vector of one lane cannot choose between scalars.
define i64 @one_lane(<1 x i1> %c) {
  %s = select <1 x i1> %c, <1 x i64> <i64 7>, <1 x i64> <i64 3>
  %r = bitcast <1 x i64> %s to i64 ; check: bitcast
  ret i64 %r
}
