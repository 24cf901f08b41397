; A function's last call to itself becomes a loop.
; test: tail-recursion

define internal i8 @factorial(i8 %n) {
entry:
  %stops = icmp ult i8 %n, 2
  br i1 %stops, label %end, label %again
again:
  %less = add i8 %n, -1
  %rest = call i8 @factorial(i8 %less) ; check-not: call
  %product = mul i8 %n, %rest
  br label %end
end:
  %result = phi i8 [ 1, %entry ], [ %product, %again ]
  ret i8 %result
}
; run: @factorial(5) == 120

define internal i4 @divisor(i4 %a, i4 %b) {
entry:
  %stops = icmp eq i4 %b, 0
  br i1 %stops, label %end, label %again
again:
  %rest = urem i4 %a, %b
  %result = call i4 @divisor(i4 %b, i4 %rest) ; check-not: call
  ret i4 %result
end:
  ret i4 %a
}
; run: @divisor(6, 4) == 2

define internal i4 @order_matters(i4 %n) {
entry:
  %stops = icmp eq i4 %n, 0
  br i1 %stops, label %end, label %again
again:
  %less = add i4 %n, -1
  %rest = call i4 @order_matters(i4 %less) ; check: call
  %difference = sub i4 %n, %rest
  ret i4 %difference
end:
  ret i4 0
}

define internal i32 @needs_its_frame(ptr %outer, i32 %n) {
entry:
  %own = alloca i32
  store i32 %n, ptr %own
  %stops = icmp eq i32 %n, 0
  br i1 %stops, label %end, label %again
again:
  %result = call i32 @needs_its_frame(ptr %own, i32 0) ; check: call
  ret i32 %result
end:
  %value = load i32, ptr %outer
  ret i32 %value
}

; The scopes hold within one call, and one round may read what the last one wrote.
define internal void @scoped(ptr %to, ptr %from, i1 %stops) {
entry:
  %v = load i32, ptr %from, !noalias !0 ; check-not: !noalias
  store i32 %v, ptr %to, !alias.scope !0
  br i1 %stops, label %end, label %again
again:
  call void @scoped(ptr %from, ptr %to, i1 true) ; check-not: call
  ret void
end:
  ret void
}
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
