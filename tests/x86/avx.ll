; These need a processor with AVX2 to run, so only the assembly is checked here.
; `cargo xtask conformance lowering` runs every operation.
; test: x86-64

define void @add_floats(ptr noalias %to, ptr noalias %from) #0 {
  ; check: vaddps
  ; check: vzeroupper
  %a = load <8 x float>, ptr %to
  %b = load <8 x float>, ptr %from
  %sum = fadd <8 x float> %a, %b
  store <8 x float> %sum, ptr %to
  ret void
}

define <8 x i32> @result_keeps_its_upper_half(<8 x i32> %a, <8 x i32> %b) #0 {
  ; check: vpsllvd %ymm1, %ymm0, %ymm0
  ; check-not: vzeroupper
  %r = shl <8 x i32> %a, %b
  ret <8 x i32> %r
}

define double @fused(double %a, double %b, double %c) #0 {
  ; check: vfmadd231sd
  %r = call double @llvm.fmuladd.f64(double %a, double %b, double %c)
  ret double %r
}

define double @floor(double %a) #0 {
  ; check: vroundsd $9
  %r = call double @llvm.floor.f64(double %a)
  ret double %r
}

define <8 x i32> @early_and_tied(<8 x i32> %x) #0 {
  ; check-not: xmm
  %r = call <8 x i32> asm "vpaddd $0, $0, $0", "=&x,0"(<8 x i32> %x)
  ret <8 x i32> %r
}

attributes #0 = { "target-cpu"="x86-64-v3" }
