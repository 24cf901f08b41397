@factor = global i32 2

define i32 @twice(i32 %x) {
  %same = add i32 %x, 0
  %factor = load i32, ptr @factor
  %result = mul i32 %same, %factor
  ret i32 %result
}
