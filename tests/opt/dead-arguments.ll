; test: deadargelim

@pointer = global ptr @exposed

define internal i8 @private(i8 %a, i8 %unused, i8 %b) {
  %r = sub i8 %a, %b
  ret i8 %r
}

define internal i8 @exposed(i8 %unused) {
  ret i8 1
}

define i8 @caller(i8 %x) {
  %a = call i8 @private(i8 %x, i8 2, i8 3) ; check: @private(i8 %0, i8 3)
  %b = call i8 @exposed(i8 %a) ; check: @exposed(i8 %2)
  ret i8 %a
}
