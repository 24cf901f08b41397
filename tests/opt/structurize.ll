; test: structurize
target triple = "amdgcn-amd-amdhsa"

; The cycle has two entries, which become one.
define i32 @irreducible(i1 %which, i32 %count) {
entry:
  br i1 %which, label %even, label %odd
even:
  %a = phi i32 [ 0, %entry ], [ %tripled, %odd ]
  %next = add i32 %a, 1
  %is_enough = icmp ugt i32 %next, %count
  br i1 %is_enough, label %done, label %odd
odd:
  %b = phi i32 [ 1, %entry ], [ %next, %even ]
  %tripled = mul i32 %b, 3
  %is_large = icmp ugt i32 %tripled, 1000
  br i1 %is_large, label %done, label %even
done:
  %result = phi i32 [ %next, %even ], [ %tripled, %odd ]
  ret i32 %result
  ; run: @irreducible(1, 10) == 13
  ; run: @irreducible(0, 2) == 4
  ; run: @irreducible(0, 5000) == 1092
}

define i32 @cases(i32 %x) {
  switch i32 %x, label %other [ i32 1, label %one
                                i32 7, label %seven ]
one:
  ret i32 10
seven:
  ret i32 70
other:
  ret i32 0
  ; check-not: switch
  ; run: @cases(7) == 70
  ; run: @cases(2) == 0
}
