; test: loop-rotate,licm,simplify,simplifycfg

@cells = global [16 x i32] zeroinitializer
@total = global i32 0
@step = global i32 3

define void @invariant_and_promoted(i4 %n) {
entry:
  br label %test
test:
  %i = phi i4 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i4 %i, %n
  br i1 %more, label %body, label %end
body:
  %step = load i32, ptr @step ; check: load i32, ptr @step
  %old = load i32, ptr @total ; check: load i32, ptr @total
  %new = add i32 %old, %step ; check: phi i32
  %next = add i4 %i, 1 ; check: br i1
  store i32 %new, ptr @total ; check: store i32
  br label %test
end:
  ret void
}

define void @may_be_written(ptr %p, i32 %n) {
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ] ; check: phi i32
  %step = load i32, ptr @step ; check: load i32, ptr @step
  %next = add i32 %i, %step
  store i32 %i, ptr %p ; check: store i32
  %more = icmp ult i32 %next, %n
  br i1 %more, label %body, label %end ; check: br i1
end:
  ret void
}

define void @guarded_division(i4 %n, i4 %by) {
entry:
  br label %body
body:
  %i = phi i4 [ 0, %entry ], [ %next, %latch ] ; check: phi i4
  %safe = icmp ne i4 %by, 0
  br i1 %safe, label %divide, label %latch
divide:
  %q = udiv i4 %n, %by ; check: udiv
  store i4 %q, ptr @cells ; check: store i4
  br label %latch
latch:
  %next = add i4 %i, 1 ; check: add i4
  %more = icmp ult i4 %next, %n
  br i1 %more, label %body, label %end
end:
  ret void
}

; A program may ask whether the processor has an instruction.
define void @guarded_instruction(i4 %n, i1 %has_crc) {
entry:
  %wide = zext i4 %n to i32
  br label %body
body:
  %i = phi i4 [ 0, %entry ], [ %next, %latch ] ; check: phi i4
  br i1 %has_crc, label %use, label %latch ; check: br i1
use:
  %sum = call i32 @llvm.x86.sse42.crc32.32.32(i32 0, i32 %wide) ; check: crc32
  store volatile i32 %sum, ptr @cells
  br label %latch
latch:
  %next = add i4 %i, 1
  %more = icmp ult i4 %next, %n
  br i1 %more, label %body, label %end
end:
  ret void
}

; The load moves although it may be a `float` that is there, and then stands for the second.
define float @guessed_type(ptr dereferenceable(4) align 4 %p, i1 %is_int) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %total, %latch ]
  br i1 %is_int, label %int, label %latch
int:
  %v = load i32, ptr %p, !tbaa !0 ; check-not: !tbaa
  br label %latch
latch:
  %term = phi i32 [ %v, %int ], [ 0, %loop ]
  %total = add i32 %sum, %term
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %total
  br i1 %more, label %loop, label %done
done:
  %r = load float, ptr %p
  ret float %r
}
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}

; A cycle with two entries is no loop, but may never let the division run.
define i32 @may_spin(ptr %p, i1 %a, i1 %b, i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ] ; check: phi
  br i1 %a, label %left, label %right
left:
  store i32 %i, ptr %p
  br label %right
right:
  br i1 %b, label %left, label %latch
latch:
  %step = udiv i32 %x, %y ; check: udiv
  %next = add i32 %i, %step
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}
