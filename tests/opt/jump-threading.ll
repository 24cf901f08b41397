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
