; test: contract

define double @fused(double %a, double %b, double %c) "target-features"="+fma" {
  %p = fmul contract double %a, %b ; check: fneg double %0
  %r = fsub contract double %c, %p ; check: @llvm.fmuladd.f64(double %4, double %1, double %2)
  ret double %r
}

define double @not_allowed(double %a, double %b, double %c) "target-features"="+fma" {
  %p = fmul double %a, %b
  %r = fadd contract double %p, %c ; check: fadd
  ret double %r
}

define double @no_instruction(double %a, double %b, double %c) {
  %p = fmul contract double %a, %b
  %r = fadd contract double %p, %c ; check: fadd
  ret double %r
}
