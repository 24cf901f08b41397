; test: jump-threading,simplify,simplifycfg

@out = global i8 0
declare void @barrier() convergent

define i8 @flag(i1 %c, i4 %a) {
entry:
  br i1 %c, label %set, label %test
set:
  store i8 1, ptr @out
  br label %test
test:
  %flag = phi i8 [ 1, %set ], [ 0, %entry ] ; check-not: icmp
  %wide = zext i4 %a to i8
  %is_set = icmp ne i8 %flag, 0
  br i1 %is_set, label %yes, label %no
yes:
  ret i8 %wide
no:
  store i8 %wide, ptr @out
  ret i8 0
}

define i8 @convergent_call_is_not_copied(i1 %c) {
entry:
  br i1 %c, label %set, label %test
set:
  store i8 1, ptr @out
  br label %test
test:
  %flag = phi i1 [ true, %set ], [ false, %entry ] ; check: phi i1
  call void @barrier()
  br i1 %flag, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 0
}

; Once `first` is copied for `entry`, what is left of `%x` is -1, but its uses are not.
define i8 @phi_of_a_copied_block(i4 %a, i1 %c, i1 %d) {
entry:
  br i1 %c, label %first, label %other
other:
  store i8 1, ptr @out
  br label %first
first:
  %x = phi i4 [ %a, %entry ], [ -1, %other ]
  %go = phi i1 [ true, %entry ], [ %d, %other ]
  br i1 %go, label %second, label %no
second:
  %negative = icmp slt i4 %x, 0
  br i1 %negative, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 0
}
; run: @phi_of_a_copied_block(1, 1, 1) == 0
