; Frames that are dynamic, realigned, probed, protected or returned to twice.
; test: x86-64

declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn

@buffer = global [256 x i8] zeroinitializer, align 16
@counter = thread_local global [2 x i64] [i64 5, i64 6]

; Writes at both ends of an object, and returns the low bits of its address.
define i64 @touch(ptr %object, i64 %size) noinline {
  %end = getelementptr i8, ptr %object, i64 %size
  %last = getelementptr i8, ptr %end, i64 -1
  store volatile i8 1, ptr %object
  store volatile i8 1, ptr %last
  %address = ptrtoint ptr %object to i64
  %low = and i64 %address, 255
  ret i64 %low
}

define i64 @realigned() {
  %object = alloca [40 x i8], align 256
  %low = call i64 @touch(ptr %object, i64 40) ; check: andq $-256, %rsp
  ret i64 %low
}
; run: @realigned() == 0

define i64 @aligned_and_dynamic(i64 %size) "probe-stack"="inline-asm" {
  %fixed = alloca [40 x i8], align 256
  %varying = alloca i8, i64 %size, align 256
  %a = call i64 @touch(ptr %fixed, i64 40)
  %b = call i64 @touch(ptr %varying, i64 %size)
  %both = or i64 %a, %b
  ret i64 %both
}
; run: @aligned_and_dynamic(3) == 0
; run: @aligned_and_dynamic(100000) == 0

define i64 @probed() "probe-stack"="inline-asm" {
  %object = alloca [100000 x i8], align 16
  %low = call i64 @touch(ptr %object, i64 100000) ; check: orq $0, (%rsp)
  %aligned = and i64 %low, 15
  ret i64 %aligned
}
; run: @probed() == 0

define i64 @protected() sspstrong {
  %object = alloca [16 x i8]               ; check: %fs:40
  call i64 @touch(ptr %object, i64 16)
  ret i64 3                                ; check: __stack_chk_fail
}
; run: @protected() == 3

define i64 @early_exit(i64 %size) {
  %is_empty = icmp eq i64 %size, 0         ; check: test
  br i1 %is_empty, label %done, label %work
work:
  %low = call i64 @touch(ptr @buffer, i64 %size) ; check: %rsp
  %kept = and i64 %low, 15
  %sum = add i64 %kept, %size
  ret i64 %sum
done:
  ret i64 -1
}
; run: @early_exit(0) == -1
; run: @early_exit(9) == 9

; `%kept` is dead on the first path, whose values must not take its place.
define i64 @jumped_back(i64 %x) {
  %kept = mul i64 %x, 7
  %status = call i32 @_setjmp(ptr @buffer)
  %is_first = icmp eq i32 %status, 0
  br i1 %is_first, label %first, label %second
first:
  %a = call i64 @touch(ptr getelementptr (i8, ptr @buffer, i64 250), i64 1)
  %b = call i64 @touch(ptr getelementptr (i8, ptr @buffer, i64 251), i64 1)
  %step = sub i64 %b, %a
  %code = trunc i64 %step to i32
  call void @longjmp(ptr @buffer, i32 %code)
  unreachable
second:
  ret i64 %kept
}
; run: @jumped_back(6) == 42

; Older IR names a thread-local variable without `llvm.threadlocal.address`.
define i64 @bare_thread_local() {
  %value = load volatile i64, ptr getelementptr (i64, ptr @counter, i64 1)
  ret i64 %value
}
; run: @bare_thread_local() == 6
