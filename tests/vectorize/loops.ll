; Loops run several iterations at once, and give the same results at every length and overlap.
; test: loop-vectorize

@memory = global [128 x i32] zeroinitializer

; to[i] = from[i] + i, returning the last value stored.
define i32 @shift(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr i32, ptr %from, i64 %i
  %value = load i32, ptr %source           ; check: load <8 x i32>
  %narrow = trunc i64 %i to i32
  %sum = add i32 %value, %narrow
  %target = getelementptr i32, ptr %to, i64 %i
  store i32 %sum, ptr %target
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}

define i32 @shift_by(i64 %distance, i64 %n) {
  call void @llvm.memset.p0.i64(ptr @memory, i8 0, i64 512, i1 false)
  %to = getelementptr i32, ptr @memory, i64 %distance
  %last = call i32 @shift(ptr %to, ptr @memory, i64 %n)
  ret i32 %last
}
; run: @shift_by(64, 3) == 2
; run: @shift_by(64, 16) == 15
; run: @shift_by(64, 21) == 20
; run: @shift_by(1, 16) == 120
; run: @shift_by(7, 16) == 24
; run: @shift_by(8, 16) == 22

; Each iteration needs what the one before it stored.
define void @recurrence(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr i32, ptr %p, i64 %i
  %value = load i32, ptr %source           ; check-not: x i32>
  %target = getelementptr i8, ptr %source, i64 4
  store i32 %value, ptr %target
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @count_down(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %loop ]
  %total = phi i32 [ 5, %entry ], [ %sum, %loop ]  ; check: phi <8 x i32>
  %mixed = xor i32 %i, 1
  %sum = add nsw i32 %total, %mixed
  %next = add nsw i32 %i, -1
  %more = icmp sgt i32 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}
; run: @count_down(1) == 5
; run: @count_down(8) == 41
; run: @count_down(19) == 194

; Without `reassoc`, the order of a floating-point sum is fixed.
define float @ordered_sum(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %total = phi float [ 0.0, %entry ], [ %sum, %loop ]
  %source = getelementptr float, ptr %p, i64 %i
  %value = load float, ptr %source         ; check-not: x float>
  %sum = fadd float %total, %value
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret float %sum
}

define i32 @dot_product(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %pa = getelementptr i16, ptr %a, i64 %i
  %pb = getelementptr i16, ptr %b, i64 %i
  %x = load i16, ptr %pa
  %y = load i16, ptr %pb
  %wx = sext i16 %x to i32
  %wy = sext i16 %y to i32
  %product = mul i32 %wx, %wy              ; check: @llvm.x86.sse2.pmadd.wd
  %sum = add i32 %total, %product
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; Three paths through the loop become selects.
define i32 @branches(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %total = phi i32 [ 0, %entry ], [ %sum, %latch ]
  %is_small = icmp slt i32 %i, 5
  br i1 %is_small, label %latch, label %large ; check: select <8 x i1>
large:
  %bit = and i32 %i, 1
  %is_odd = icmp ne i32 %bit, 0
  br i1 %is_odd, label %odd, label %latch
odd:
  %twice = shl i32 %i, 1
  br label %latch
latch:
  %term = phi i32 [ 100, %loop ], [ %i, %large ], [ %twice, %odd ]
  %sum = add i32 %total, %term
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}
; run: @branches(3) == 300
; run: @branches(19) == 738

; to[i] = 1 / from[2 * i], whose division pays for gathering the lanes.
define void @strided(ptr noalias %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr [2 x float], ptr %from, i64 %i
  %value = load float, ptr %source
  %inverse = fdiv float 1.0, %value        ; check: fdiv <8 x float>
  %target = getelementptr float, ptr %to, i64 %i
  store float %inverse, ptr %target
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Each round adds a value that the round before it computed.
define i16 @previous(i16 %n) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  %before = phi i16 [ 7, %entry ], [ %mixed, %loop ]
  %total = phi i16 [ 0, %entry ], [ %sum, %loop ]
  %mixed = xor i16 %i, 1
  %sum = add i16 %total, %before           ; check: add <8 x i16>
  %next = add nsw i16 %i, 1
  %more = icmp slt i16 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i16 %sum
}
; run: @previous(1) == 7
; run: @previous(17) == 127
; run: @previous(19) == 160

; A hash cannot be vectorized, so the inner loop does four rounds between two tests.
define i32 @unrolled(i64 %n) {
entry:
  call void @llvm.memset.p0.i64(ptr @memory, i8 1, i64 512, i1 false)
  br label %outer
outer:
  %start = phi i32 [ 0, %entry ], [ %hash, %again ]
  %is_first = phi i1 [ true, %entry ], [ false, %again ]
  br label %loop
loop:
  %i = phi i64 [ 0, %outer ], [ %next, %loop ]
  %state = phi i32 [ %start, %outer ], [ %hash, %loop ]
  %place = getelementptr i8, ptr @memory, i64 %i
  %byte = load i8, ptr %place
  %wide = zext i8 %byte to i32
  %twice = shl i32 %state, 1
  %hash = add i32 %twice, %wide
  %next = add i64 %i, 1                    ; check: add i64 .., 4
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %again
again:
  br i1 %is_first, label %outer, label %done
done:
  ret i32 %hash
}
; run: @unrolled(3) == 63
; run: @unrolled(4) == 255
; run: @unrolled(9) == 262143

; The result is poison in the first iterations, and only that of the last is used.
define i64 @poison_at_first(i32 %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %down = phi i32 [ %start, %entry ], [ %lower, %loop ]
  %target = getelementptr i32, ptr @memory, i64 %i
  store i32 %down, ptr %target             ; check: store <8 x i32>
  %sum = add nsw i32 %down, 5
  %wide = sext i32 %sum to i64
  %lower = add nsw i32 %down, -1
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 16
  br i1 %more, label %loop, label %done
done:
  ret i64 %wide
}
; run: @poison_at_first(2147483647) == 2147483637
