; Adjacent stores of similar values become one vector store, unless they depend on each other.
; test: slp-vectorizer

define void @scale(ptr %p, double %factor) {
  %q = getelementptr i8, ptr %p, i64 8
  %x = load double, ptr %p
  %sx = fmul double %x, %factor            ; check: fmul <2 x double>
  store double %sx, ptr %p
  %y = load double, ptr %q
  %sy = fmul double %factor, %y
  store double %sy, ptr %q                 ; check: store <2 x double>
  ret void
}

; The first store may change what the second load reads.
define void @may_overlap(ptr %to, ptr %from) {
  %to1 = getelementptr i8, ptr %to, i64 8
  %from1 = getelementptr i8, ptr %from, i64 8
  %x = load i64, ptr %from
  store i64 %x, ptr %to                    ; check-not: x i64>
  %y = load i64, ptr %from1
  store i64 %y, ptr %to1
  ret void
}

declare void @observe()

define void @seen_between(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 8
  %x = load i64, ptr %p
  %y = load i64, ptr %q
  %nx = xor i64 %x, %y
  store i64 %nx, ptr %p                    ; check-not: x i64>
  call void @observe()
  store i64 %nx, ptr %q
  ret void
}
