; test: x86-64
; A generator of squares. Its counter and its argument outlast each suspension.

define internal ptr @squares(i32 %limit) presplitcoroutine {
start:
  %promise = alloca i32
  %id = call token @llvm.coro.id(i32 16, ptr %promise, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br label %loop
loop:
  %n = phi i32 [ 1, %start ], [ %next, %resumed ]
  %square = mul i32 %n, %n
  store i32 %square, ptr %promise
  %way = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %way, label %away [ i8 0, label %resumed
                                i8 1, label %destroyed ]
resumed:
  %next = add i32 %n, 1
  %more = icmp slt i32 %n, %limit
  br i1 %more, label %loop, label %final
final:
  %last = call i8 @llvm.coro.suspend(token none, i1 true)
  switch i8 %last, label %away [ i8 1, label %destroyed ]
destroyed:
  %owned = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @free(ptr %owned)
  br label %away
away:
  call void @llvm.coro.end(ptr null, i1 false, token none)
  ret ptr %handle
}

; run: @sum(1) == 1
; run: @sum(4) == 30
define i32 @sum(i32 %limit) {
start:
  %handle = call ptr @squares(i32 %limit)
  %promise = call ptr @llvm.coro.promise(ptr %handle, i32 4, i1 false)
  br label %loop
loop:
  %so_far = phi i32 [ 0, %start ], [ %total, %loop ]
  %square = load i32, ptr %promise
  %total = add i32 %so_far, %square
  call void @llvm.coro.resume(ptr %handle)
  %done = call i1 @llvm.coro.done(ptr %handle)
  br i1 %done, label %end, label %loop
end:
  call void @llvm.coro.destroy(ptr %handle)
  ret i32 %total
}

declare ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)
declare ptr @llvm.coro.promise(ptr, i32, i1)
declare void @llvm.coro.resume(ptr)
declare i1 @llvm.coro.done(ptr)
declare void @llvm.coro.destroy(ptr)
