; Values that take several registers, passed to and from the C compiler's code in `passing.c`.
; test: x86-64

declare i128 @c_last_register(i64, i64, i64, i64, i64, i128, i64)
declare { <2 x float>, float } @c_scale(<2 x float>, float, i32)
declare { x86_fp80, x86_fp80 } @c_complex(x86_fp80, fp128)
declare i64 @c_calls_back()

; An `i128` that does not fit goes on the stack whole, and leaves the last register to what follows.
; run: @split(18446744073709551621) == 18446744073709551628
define i128 @split(i128 %x) {
  %r = call i128 @c_last_register(i64 0, i64 0, i64 0, i64 0, i64 0, i128 %x, i64 7)
  ret i128 %r
}

; run: @floats(10) == 60
define i32 @floats(i32 %factor) {
  %scaled = call { <2 x float>, float } @c_scale(<2 x float> <float 1.0, float 2.0>, float 3.0, i32 %factor)
  %pair = extractvalue { <2 x float>, float } %scaled, 0
  %third = extractvalue { <2 x float>, float } %scaled, 1
  %sum = call float @llvm.vector.reduce.fadd(float %third, <2 x float> %pair)
  %r = fptosi float %sum to i32
  ret i32 %r
}

; run: @complex(9, 2) == 7
define i32 @complex(i32 %a, i32 %b) {
  %x = sitofp i32 %a to x86_fp80
  %y = sitofp i32 %b to fp128
  %z = call { x86_fp80, x86_fp80 } @c_complex(x86_fp80 %x, fp128 %y)
  %real = extractvalue { x86_fp80, x86_fp80 } %z, 0
  %imaginary = extractvalue { x86_fp80, x86_fp80 } %z, 1
  %difference = fsub x86_fp80 %real, %imaginary
  %r = fptosi x86_fp80 %difference to i32
  ret i32 %r
}

; run: @called_back() == 1234
define i64 @called_back() {
  %r = call i64 @c_calls_back()
  ret i64 %r
}

define [4 x i64] @four_words(i64 %first) {
  %r = insertvalue [4 x i64] [i64 0, i64 20, i64 3, i64 1], i64 %first, 0
  ret [4 x i64] %r
}

; Adds up pairs of an integer and a `double`, and then a `long double`.
define i64 @variadic(i32 %pairs, ...) {
entry:
  %list = alloca [24 x i8], align 8
  call void @llvm.va_start(ptr %list)
  br label %loop
loop:
  %sum = phi i64 [ 0, %entry ], [ %next, %loop ]
  %left = phi i32 [ %pairs, %entry ], [ %fewer, %loop ]
  %integer = va_arg ptr %list, i64
  %double = va_arg ptr %list, double
  %rounded = fptosi double %double to i64
  %both = add i64 %integer, %rounded
  %next = add i64 %sum, %both
  %fewer = sub i32 %left, 1
  %more = icmp ne i32 %fewer, 0
  br i1 %more, label %loop, label %done
done:
  %long = va_arg ptr %list, x86_fp80
  %last = fptosi x86_fp80 %long to i64
  %r = add i64 %next, %last
  ret i64 %r
}

; The result of an `invoke` is taken apart on its edge, before the phi.
; run: @invoked(5, 1) == 18446744073709551621
; run: @invoked(5, 0) == 5
define i128 @invoked(i128 %x, i1 %calls) personality ptr @c_calls_back {
entry:
  br i1 %calls, label %call, label %done
call:
  %large = invoke i128 @c_last_register(i64 0, i64 0, i64 0, i64 0, i64 0, i128 18446744073709551616, i64 5) to label %done unwind label %pad
done:
  %r = phi i128 [ %x, %entry ], [ %large, %call ]
  ret i128 %r
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call i64 @c_calls_back()
  resume { ptr, i32 } %exception
}

declare i32 @c_passes_loose_bits()
declare i1 @c_loose_bit()
declare { i1, i1 } @c_loose_pair()

define i32 @loose_parameters(i1 %first, i64, i64, i64, i64, i64, i1 %on_stack) {
  %a = zext i1 %first to i32
  %b = sext i1 %on_stack to i32
  %r = sub i32 %a, %b
  ret i32 %r
}

; LLVM's code leaves garbage above an `i1` that has no `zeroext`.
; run: @loose_bits() == 2
define i32 @loose_bits() {
  %passed = call i32 @c_passes_loose_bits()
  %bit = call i1 @c_loose_bit()
  %pair = call { i1, i1 } @c_loose_pair()
  %set = extractvalue { i1, i1 } %pair, 0
  %clear = extractvalue { i1, i1 } %pair, 1
  %none = or i1 %bit, %clear
  %a = zext i1 %none to i32
  %b = zext i1 %set to i32
  %sum = add i32 %a, %b
  %r = add i32 %sum, %passed
  ret i32 %r
}

define i32 @only_tests_its_bit(i1 %bit, i32 %a, i32 %b) {
  ; check-not: and
  %r = select i1 %bit, i32 %a, i32 %b
  ret i32 %r
}

declare i64 @c_takes_copy(ptr byval([4 x i64]) align 8, i8 signext)
@counted = constant [4 x i64] [i64 1, i64 2, i64 3, i64 4]

; What only the declaration says of passing holds for the call too.
; run: @declared_passing(255) == 3
define i64 @declared_passing(i32 %wide) {
  %narrow = trunc i32 %wide to i8
  %r = call i64 @c_takes_copy(ptr @counted, i8 %narrow)
  ret i64 %r
}
