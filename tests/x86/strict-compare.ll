; A signaling comparison raises the invalid exception for a quiet NaN too.
; test: x86-64

define i1 @signaling(double %x, double %y) strictfp {
  %r = call i1 @llvm.experimental.constrained.fcmps.f64(double %x, double %y, metadata !"olt", metadata !"fpexcept.strict") strictfp ; check-not: ucomisd
  ret i1 %r
}

define i1 @quiet(double %x, double %y) strictfp {
  %r = call i1 @llvm.experimental.constrained.fcmp.f64(double %x, double %y, metadata !"olt", metadata !"fpexcept.strict") strictfp ; check: ucomisd
  ret i1 %r
}
