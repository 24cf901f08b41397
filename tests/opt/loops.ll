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
