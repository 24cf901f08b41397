; test: simple-loop-unswitch

define i8 @fixed(i2 %mode, i3 %n) {
entry:
  br label %loop
loop:
  %i = phi i3 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i8 [ 1, %entry ], [ %new, %latch ]
  %c = icmp eq i2 %mode, 1
  br i1 %c, label %a, label %b ; check: freeze
a:
  %x = mul i8 %sum, 3
  br label %latch
b:
  %y = add i8 %sum, 5
  br label %latch
latch:
  %new = phi i8 [ %x, %a ], [ %y, %b ]
  %next = add i3 %i, 1
  %again = icmp ult i3 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i8 %new
}

define i8 @varying(i2 %mode, i3 %n) {
entry:
  br label %loop
loop:
  %i = phi i3 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i8 [ 1, %entry ], [ %new, %latch ]
  %c = icmp eq i3 %i, 1
  br i1 %c, label %a, label %b ; check-not: freeze
a:
  %x = mul i8 %sum, 3
  br label %latch
b:
  %y = add i8 %sum, 5
  br label %latch
latch:
  %new = phi i8 [ %x, %a ], [ %y, %b ]
  %next = add i3 %i, 1
  %again = icmp ult i3 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret i8 %new
}
