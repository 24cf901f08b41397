source_filename = "a.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%record = type { i32, [4 x { i16, double }] }
@table = global %record zeroinitializer

define i32 @integers(i32 %0, i32 %1, ptr %2) !prof !0 {
  %4 = ptrtoint ptr @table to i64
  %5 = add nuw nsw i32 %0, -1
  %6 = sdiv exact i32 %5, %1
  %7 = or disjoint i32 %6, 256
  %8 = icmp samesign ult i32 %7, %0
  %9 = select i1 %8, i32 %0, i32 undef, !unpredictable !1, !prof !2
  %10 = trunc nuw i32 %9 to i7
  %11 = zext nneg i7 %10 to i129
  %12 = mul i129 %11, u0x0000000000000001FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFE
  %13 = freeze i32 %9
  %14 = ptrtoint ptr %2 to i64
  %15 = trunc i64 %14 to i32
  %16 = zext i32 %15 to i64
  %17 = inttoptr i64 %16 to ptr
  %18 = xor i64 %4, 1
  %19 = call i32 @llvm.umax.i32(i32 %13, i32 3)
  ret i32 %19
}

define double @floats(float %0, <2 x double> %1) {
  %3 = fadd fast float %0, 1.0
  %4 = fneg nnan ninf float %3
  %5 = fcmp nsz uge float %4, 0x7FF0000000000000
  %6 = fpext float %4 to double
  %7 = fdiv arcp double %6, 0x7E37E43C8800759C, !fpmath !3
  %8 = insertelement <2 x double> %1, double %7, i8 1
  %9 = shufflevector <2 x double> %8, <2 x double> <double 1.0, double 2.0>, <3 x i32> <i32 3, i32 poison, i32 0>
  %10 = extractelement <3 x double> %9, i64 0
  %11 = call contract double @llvm.fmuladd.f64(double %10, double %10, double %6)
  ret double %11
}

define double @strict(double %0) #0 {
  %2 = call double @llvm.experimental.constrained.fadd.f64(double %0, double %0, metadata !"round.dynamic", metadata !"fpexcept.strict") #0
  %3 = call double @llvm.experimental.constrained.floor.f64(double %2, metadata !"fpexcept.strict") #0
  %4 = call i1 @llvm.experimental.constrained.fcmp.f64(double %3, double %0, metadata !"oeq", metadata !"fpexcept.strict") #0
  ret double %3
}

define void @memory(ptr %0, i32 %1, <2 x i64> %2) {
  %4 = alloca [72 x i8], align 8
  %5 = zext i32 %1 to i64
  %6 = mul i64 %5, 8
  %7 = alloca i8, i64 %6, align 16
  call void @llvm.lifetime.start.p0(ptr %4)
  %8 = getelementptr inbounds nuw i8, ptr %0, i64 80
  %9 = sext i32 %1 to i64
  %10 = getelementptr inbounds nuw [16 x i8], ptr %8, i64 %9
  %11 = getelementptr inbounds nuw i8, ptr %10, i64 8
  %12 = insertelement <2 x ptr> poison, ptr %0, i32 0
  %13 = shufflevector <2 x ptr> %12, <2 x ptr> poison, <2 x i32> zeroinitializer
  %14 = getelementptr nusw [4 x i8], <2 x ptr> %13, <2 x i64> %2
  %15 = load volatile ptr, ptr %11, align 8, !tbaa !4, !nonnull !1, !noundef !1, !align !5
  %16 = load atomic i8, ptr %15 syncscope("singlethread") acquire, align 1, !range !6
  store i8 %16, ptr getelementptr (i8, ptr @table, i64 3), align 1, !alias.scope !7, !noalias !8
  %17 = atomicrmw volatile umax ptr %0, i32 %1 seq_cst, align 4
  %18 = cmpxchg weak ptr %0, i32 %17, i32 0 acq_rel monotonic, align 4
  %19 = extractvalue { i32, i1 } %18, 0
  %20 = extractvalue %record { i32 1, [4 x { i16, double }] poison }, 1
  %21 = extractvalue [4 x { i16, double }] %20, 3
  %22 = insertvalue { i16, double } %21, i16 2, 0
  %23 = insertvalue [4 x { i16, double }] %20, { i16, double } %22, 3
  %24 = insertvalue %record { i32 1, [4 x { i16, double }] poison }, [4 x { i16, double }] %23, 1
  store %record %24, ptr %4, align 8
  fence release
  %25 = zext i32 %1 to i64
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %7, ptr align 4 %4, i64 %25, i1 true) #1
  call void @llvm.memset.p0.i64(ptr align 1 %0, i8 0, i64 9, i1 false)
  ret void
}

define i32 @control(i32 %0, ...) personality ptr @personality {
  switch i32 %0, label %6 [
    i32 1, label %2
    i32 2, label %2
  ], !prof !9

2:
  %3 = phi i32 [ 0, %1 ], [ 0, %1 ], [ %4, %2 ]
  %4 = add i32 %3, 1
  %5 = icmp ne i32 %4, %0
  br i1 %5, label %2, label %6, !llvm.loop !10

6:
  %7 = invoke i32 (ptr, ...) @print(ptr null, double 1.0, i32 signext %0) #1 [ "deopt"(i32 %0) ] to label %8 unwind label %14

8:
  %9 = callbr i32 asm sideeffect "jmp ${1:l}", "=r,!i"() to label %10 [label %12]

10:
  %11 = tail call i32 (ptr, ...) @print(ptr null) #1
  ret i32 %7

12:
  %13 = va_arg ptr null, i32
  ret i32 %13

14:
  %15 = landingpad { ptr, i32 } cleanup catch ptr @table filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %15
}

declare i32 @print(ptr, ...) #1

declare i32 @personality(...)

declare double @llvm.experimental.constrained.fadd.f64(double, double, metadata, metadata)

declare i1 @llvm.experimental.constrained.fcmp.f64(double, double, metadata, metadata)

declare double @llvm.experimental.constrained.floor.f64(double, metadata)

declare double @llvm.fmuladd.f64(double, double, double)

declare void @llvm.lifetime.start.p0(ptr)

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

declare i32 @llvm.umax.i32(i32, i32)

attributes #0 = { strictfp }
attributes #1 = { nomerge }
!0 = !{!"function_entry_count", i64 12}
!1 = !{}
!2 = !{!"branch_weights", i32 2000, i32 1}
!3 = !{float 2.5}
!4 = !{!11, !12, i64 8}
!5 = !{i64 16}
!6 = !{i8 0, i8 7}
!7 = !{!13}
!8 = !{!14}
!9 = !{!"branch_weights", i32 1, i32 2, i32 3}
!10 = distinct !{!10, !15}
!11 = !{!"struct", !12, i64 0, !12, i64 8}
!12 = !{!"scalar", !16, i64 0}
!13 = distinct !{!13, !17}
!14 = distinct !{!14, !17}
!15 = !{!"llvm.loop.mustprogress"}
!16 = !{!"root"}
!17 = distinct !{!17}
