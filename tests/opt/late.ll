; test: switch-tables,partially-inline-libcalls

declare double @sqrt(double)

define i32 @table(i8 %a) {
entry:
  switch i8 %a, label %join [ i8 -1, label %one  i8 0, label %two  i8 2, label %one  i8 3, label %three ]
one:
  br label %join
two:
  br label %join
three:
  br label %join
join:
  %r = phi i32 [ 9, %entry ], [ -1, %one ], [ 300, %two ], [ 3, %three ] ; check: load i16
  ret i32 %r
}

define i32 @not_constant(i8 %a, i32 %b) {
entry:
  switch i8 %a, label %join [ i8 0, label %one  i8 1, label %two  i8 2, label %one  i8 3, label %two ] ; check: switch
one:
  br label %join
two:
  br label %join
join:
  %r = phi i32 [ 9, %entry ], [ -1, %one ], [ %b, %two ]
  ret i32 %r
}

define double @root(double %a) {
  %r = call double @sqrt(double %a) ; check: @llvm.sqrt
  ret double %r ; check: call double @sqrt
}
