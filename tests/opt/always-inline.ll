; test: default<O0>

define i8 @callee(i8 %x) {
  ret i8 %x
}

define i8 @asked_at_the_site(i8 %x) {
  %r = call i8 @callee(i8 %x) alwaysinline ; check-not: call
  ret i8 %r
}

define i8 @not_asked(i8 %x) {
  %r = call i8 @callee(i8 %x) ; check: call
  ret i8 %r
}
