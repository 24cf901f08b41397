; test: simplifycfg,simplify

@out = global i8 0

define i4 @diamond(i1 %c, i4 %a) {
  br i1 %c, label %left, label %right ; check-not: br
left:
  %x = add i4 %a, 1
  br label %join
right:
  br label %join
join:
  %r = phi i4 [ %x, %left ], [ 5, %right ] ; check: select
  ret i4 %r
}

define i4 @division_stays_guarded(i4 %a, i4 %b) {
entry:
  %c = icmp ne i4 %b, 0
  br i1 %c, label %side, label %join ; check: br i1
side:
  %x = udiv i4 %a, %b
  br label %join
join:
  %r = phi i4 [ %x, %side ], [ 0, %entry ]
  ret i4 %r
}

define i4 @predictable(i1 %c, i4 %a) {
entry:
  br i1 %c, label %side, label %join, !prof !0 ; check: br i1
side:
  %x = add i4 %a, 1
  br label %join
join:
  %r = phi i4 [ %x, %side ], [ 0, %entry ]
  ret i4 %r
}

define void @chain(i8 %a) {
  %c1 = icmp eq i8 %a, 1
  br i1 %c1, label %hit, label %second ; check: switch i8 %0
second:
  %c2 = icmp ne i8 %a, 9
  br i1 %c2, label %third, label %hit
third:
  %c3 = icmp eq i8 %a, 30 ; check-not: icmp
  br i1 %c3, label %hit, label %end
hit:
  store i8 1, ptr @out
  br label %end
end:
  ret void
}

define void @range(i8 %a) {
  %low = icmp sge i8 %a, 48
  br i1 %low, label %second, label %end
second:
  %high = icmp sgt i8 %a, 57 ; check: icmp ult i8 .., 10
  br i1 %high, label %end, label %digit
digit:
  store i8 1, ptr @out
  br label %end
end:
  ret void
}

define void @narrow_switch(i8 %a) {
  switch i8 %a, label %end [ i8 -1, label %hit  i8 0, label %hit  i8 7, label %end ] ; check-not: switch
hit:
  store i8 1, ptr @out
  br label %end
end:
  ret void
}

define i8 @dead_end(i1 %c) {
  br i1 %c, label %never, label %always ; check-not: br
never:
  unreachable
always:
  ret i8 1
}

!0 = !{!"branch_weights", i32 1, i32 2000}
