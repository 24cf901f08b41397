; Switches, computed gotos and tail calls.
; test: x86-64

define i32 @table(i32 %x) {
entry:
  switch i32 %x, label %other [ i32 -2, label %a  i32 -1, label %b  i32 1, label %c
                                i32 2, label %d  i32 3, label %e  i32 9000, label %a ]
a:
  %ra = mul i32 %x, 3                      ; check: jmpq *
  ret i32 %ra
b:
  %rb = add i32 %x, 100
  ret i32 %rb
c:
  %rc = shl i32 %x, 6
  br label %d
d:
  %rd = phi i32 [ 5, %entry ], [ %rc, %c ]
  ret i32 %rd
e:
  %re = xor i32 %x, 48
  ret i32 %re
other:
  ret i32 0
}
; run: @table(-3) == 0
; run: @table(-2) == -6
; run: @table(-1) == 99
; run: @table(0) == 0
; run: @table(1) == 64
; run: @table(2) == 5
; run: @table(3) == 51
; run: @table(4) == 0
; run: @table(9000) == 27000

@targets = constant [2 x ptr] [ptr blockaddress(@two_dispatches, %again), ptr blockaddress(@two_dispatches, %done)]

; Both branches can reach both labels, so neither edge can carry the moves of the phis.
define i32 @two_dispatches(i32 %n) {
entry:
  %is_zero = icmp eq i32 %n, 0
  %first = select i1 %is_zero, ptr blockaddress(@two_dispatches, %done), ptr blockaddress(@two_dispatches, %again)
  indirectbr ptr %first, [label %again, label %done]
again:
  %left = phi i32 [ %n, %entry ], [ %less, %again ]
  %sum = phi i32 [ 0, %entry ], [ %more, %again ]
  %more = add i32 %sum, %left
  %less = sub i32 %left, 1
  %is_done = icmp eq i32 %less, 0
  %index = zext i1 %is_done to i64
  %slot = getelementptr ptr, ptr @targets, i64 %index
  %next = load volatile ptr, ptr %slot
  indirectbr ptr %next, [label %again, label %done]
done:
  %result = phi i32 [ -1, %entry ], [ %sum, %again ]
  ret i32 %result
}
; run: @two_dispatches(0) == -1
; run: @two_dispatches(4) == 9

; The last two arguments are on the stack and change places. A call would overflow it.
define i64 @swap(i64 %n, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h) noinline {
  %is_done = icmp eq i64 %n, 0
  br i1 %is_done, label %done, label %again
again:
  %less = sub i64 %n, 1
  %result = musttail call i64 @swap(i64 %less, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %h, i64 %g)
  ret i64 %result                          ; check-not: call
done:
  ret i64 %g
}

define i64 @swap_often(i64 %n) {
  %result = call i64 @swap(i64 %n, i64 0, i64 0, i64 0, i64 0, i64 0, i64 7, i64 8)
  ret i64 %result
}
; run: @swap_often(5000000) == 7
; run: @swap_often(5000001) == 8
