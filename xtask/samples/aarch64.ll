; What only IR can ask for. It is compiled twice, with the two sides' names exchanged, so that
; wyrm's code and LLVM's call each other.
target triple = "aarch64-unknown-linux-gnu"

define i64 @OURS(ptr nest %chain, ptr byval([3 x i32]) %small, ptr byval([40 x i64]) align 16 %large, ...) {
  %list = alloca [32 x i8], align 8
  call void @llvm.va_start(ptr %list)
  %first = va_arg ptr %list, i32
  %second = va_arg ptr %list, double
  call void @llvm.va_end(ptr %list)
  %a = load i64, ptr %chain
  %b = load i64, ptr %small
  %end = getelementptr i64, ptr %large, i64 39
  %c = load i64, ptr %end
  store i64 0, ptr %end
  %d = sext i32 %first to i64
  %e = fptosi double %second to i64
  %ab = add i64 %a, %b
  %cd = add i64 %c, %d
  %abcd = add i64 %ab, %cd
  %r = add i64 %abcd, %e
  ret i64 %r
}

declare i64 @THEIRS(ptr nest, ptr byval([3 x i32]), ptr byval([40 x i64]) align 16, ...)

define i1 @OURS_calls() {
  %data = alloca [40 x i64], align 16
  store i64 1, ptr %data
  %end = getelementptr i64, ptr %data, i64 39
  store i64 20, ptr %end
  %sum = call i64 (ptr, ptr, ptr, ...) @THEIRS(ptr nest %data, ptr byval([3 x i32]) %data, ptr byval([40 x i64]) align 16 %data, i32 300, double 4000.0)
  %kept = load i64, ptr %end
  %all = add i64 %sum, %kept
  %r = icmp eq i64 %all, 4342
  ret i1 %r
}
