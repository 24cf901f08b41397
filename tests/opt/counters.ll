; test: phi-webs,loop-unroll,indvars,simplify,simplifycfg

@cells = global [64 x i8] zeroinitializer

define i8 @unrolled(i8 %a) {
entry:
  br label %body
body:
  %i = phi i8 [ 0, %entry ], [ %next, %body ] ; check-not: phi
  %x = phi i8 [ %a, %entry ], [ %y, %body ]
  %y = mul i8 %x, 3 ; check: mul i8 %0, 27
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 3
  br i1 %more, label %body, label %end
end:
  ret i8 %y
}

define i8 @told_not_to_unroll(i8 %a) {
entry:
  br label %body
body:
  %i = phi i8 [ 0, %entry ], [ %next, %body ] ; check: phi
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 3
  br i1 %more, label %body, label %end, !llvm.loop !0
end:
  ret i8 %next
}

define void @widened(i4 %n, i4 %k) {
entry:
  br label %body
body:
  %i = phi i4 [ 0, %entry ], [ %next, %body ] ; check: phi i64
  %sum = add nsw i4 %i, %k
  %index = sext i4 %sum to i64
  %p = getelementptr i8, ptr getelementptr (i8, ptr @cells, i64 32), i64 %index
  store i8 1, ptr %p
  %next = add nsw i4 %i, 1
  %more = icmp slt i4 %next, %n
  br i1 %more, label %body, label %end
end:
  ret void
}

define void @may_wrap(i4 %n) {
entry:
  br label %body
body:
  %i = phi i4 [ 0, %entry ], [ %next, %body ] ; check: phi i4
  %index = sext i4 %i to i64
  %p = getelementptr i8, ptr getelementptr (i8, ptr @cells, i64 32), i64 %index
  store i8 1, ptr %p
  %next = add i4 %i, 1
  %more = icmp ne i4 %next, %n
  br i1 %more, label %body, label %end
end:
  ret void
}

define i4 @web(i4 %a, i4 %n) {
entry:
  br label %outer
outer:
  %x = phi i4 [ %a, %entry ], [ %y, %latch ]
  br label %inner
inner:
  %y = phi i4 [ %x, %outer ], [ %y, %inner ]
  %old = load volatile i4, ptr @cells
  %new = add i4 %old, 1
  store volatile i4 %new, ptr @cells
  %again = icmp ult i4 %new, %n
  br i1 %again, label %inner, label %latch
latch:
  %more = icmp eq i4 %new, 3
  br i1 %more, label %outer, label %end
end:
  ret i4 %y ; check: ret i4 %0
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
