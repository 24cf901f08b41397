; test: sink,tailcallelim

declare i32 @callee(ptr)

define i32 @sinks(i1 %c, i32 %a, ptr %p) {
  %square = mul i32 %a, %a
  %old = load i32, ptr %p ; check: load
  store i32 0, ptr %p
  br i1 %c, label %uses, label %skips ; check: br i1
uses:
  %r = add i32 %square, %old ; check: mul
  ret i32 %r
skips:
  ret i32 0
}

define i32 @shared_return(i1 %c) {
entry:
  br i1 %c, label %calls, label %end
calls:
  %x = call i32 @callee(ptr null) ; check: tail call
  br label %end
end:
  %r = phi i32 [ %x, %calls ], [ 0, %entry ]
  ret i32 %r
}

define i32 @passes_its_stack() {
  %x = alloca i32
  %r = call i32 @callee(ptr %x) ; check-not: tail call
  ret i32 %r
}
