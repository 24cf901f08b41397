; test: output-calls

@line = constant [4 x i8] c"hi\0A\00"
@bare = constant [3 x i8] c"hi\00"
@one = constant [2 x i8] c"!\00"
@string = constant [3 x i8] c"%s\00"
@string_line = constant [4 x i8] c"%s\0A\00"
@number = constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)
declare i32 @__printf_chk(i32, ptr, ...)
declare i32 @fprintf(ptr, ptr, ...)

define void @simple_formats(ptr %p) {
  call i32 (ptr, ...) @printf(ptr @line) ; check: @puts(ptr @0)
  call i32 (ptr, ...) @printf(ptr @one) ; check: @putchar(i32 33)
  call i32 (ptr, ...) @printf(ptr @string_line, ptr %p) ; check: @puts(ptr %0)
  call i32 (i32, ptr, ...) @__printf_chk(i32 1, ptr @one) ; check: @putchar
  call i32 (ptr, ptr, ...) @fprintf(ptr %p, ptr @bare) ; check: @fwrite(ptr @bare, i64 2, i64 1, ptr %0)
  call i32 (ptr, ptr, ...) @fprintf(ptr %p, ptr @string, ptr @line) ; check: @fputs(ptr @line, ptr %0)
  ret void
}

define i32 @near_misses(ptr %p) {
  call i32 (ptr, ...) @printf(ptr @bare) ; check-not: @put
  call i32 (ptr, ...) @printf(ptr @number, i32 1)
  call i32 (ptr, ...) @printf(ptr @string, ptr %p)
  call i32 (ptr, ...) @printf(ptr %p)
  call i32 (ptr, ...) @printf(ptr @line) nobuiltin
  %n = call i32 (ptr, ...) @printf(ptr @line)
  ret i32 %n
}

define void @marked() {
  call i32 (ptr, ...) @printf(ptr @line) nomerge ; check: @puts(ptr @1) #
  ret void
}
