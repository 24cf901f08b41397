; Stack objects share memory unless one is alive where the other starts.
; test: x86-64

declare i32 @__gcc_personality_v0(...)

define void @fill(ptr %object, i8 %byte) noinline {
  call void @llvm.memset.p0.i64(ptr %object, i8 %byte, i64 1000, i1 true)
  call void asm sideeffect unwind "", ""()
  ret void
}

; One landing pad serves both scopes, so either object may be alive there.
define void @in_turn() personality ptr @__gcc_personality_v0 {
  %first = alloca [1000 x i8] ; check: subq $1016, %rsp
  %second = alloca [1000 x i8]
  call void @llvm.lifetime.start.p0(ptr %first)
  invoke void @fill(ptr %first, i8 1) to label %next unwind label %pad
next:
  call void @llvm.lifetime.end.p0(ptr %first)
  call void @llvm.lifetime.start.p0(ptr %second)
  invoke void @fill(ptr %second, i8 2) to label %end unwind label %pad
end:
  call void @llvm.lifetime.end.p0(ptr %second)
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call void asm sideeffect "", ""()
  resume { ptr, i32 } %exception
}

; The older object is still alive when the next round starts the newer one.
; run: @round_the_loop(3) == 2
define i32 @round_the_loop(i32 %rounds) {
start:
  %newer = alloca [1000 x i8]
  %older = alloca [1000 x i8]
  br label %loop
loop:
  %round = phi i32 [ 1, %start ], [ %next, %again ]
  call void @llvm.lifetime.start.p0(ptr %newer)
  call void @fill(ptr %newer, i8 1)
  call void @llvm.lifetime.end.p0(ptr %newer)
  %is_last = icmp eq i32 %round, %rounds
  br i1 %is_last, label %end, label %again
again:
  call void @llvm.lifetime.start.p0(ptr %older)
  call void @fill(ptr %older, i8 2)
  %next = add i32 %round, 1
  br label %loop
end:
  %byte = load volatile i8, ptr %older
  %r = zext i8 %byte to i32
  ret i32 %r
}
