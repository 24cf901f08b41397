; The term that is ready last is added last.
; test: reassociate

define i32 @late_first(i32 %a, i32 %b, i32 %c) {
  %late = mul i32 %a, %a
  %s = add nsw i32 %late, %b               ; check: add i32 %1, %2
  %t = add nsw i32 %s, %c                  ; check-not: nsw
  ret i32 %t
}

define i32 @partial_sum_is_needed(i32 %a, i32 %b, i32 %c) {
  %late = mul i32 %a, %a
  %s = add nsw i32 %late, %b               ; check: add nsw
  %t = add nsw i32 %s, %c                  ; check: add nsw
  %u = mul i32 %s, %t
  ret i32 %u
}
