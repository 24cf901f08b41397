; Prints its last argument, and exits with twice the number of arguments.
define i32 @main(i32 %count, ptr %arguments) {
  %last = add i32 %count, -1
  %slot = getelementptr ptr, ptr %arguments, i32 %last
  %text = load ptr, ptr %slot
  call i32 @puts(ptr %text)
  %status = call i32 @twice(i32 %last)
  ret i32 %status
}

declare i32 @puts(ptr)
declare i32 @twice(i32)
