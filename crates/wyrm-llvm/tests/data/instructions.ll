; Each instruction, with its flags and its attachments.
source_filename = "a.c"

%record = type { i32, [4 x { i16, double }] }

@table = global %record zeroinitializer

define i32 @integers(i32 %a, i32 %b, ptr %p) !prof !20 {
  %1 = add nuw nsw i32 %a, -1
  %2 = sdiv exact i32 %1, %b
  %3 = or disjoint i32 %2, 256
  %4 = icmp samesign ult i32 %3, %a
  %5 = select i1 %4, i32 %a, i32 undef, !prof !10, !unpredictable !11
  %6 = trunc nuw i32 %5 to i7
  %7 = zext nneg i7 %6 to i129
  %8 = mul i129 %7, -2
  %9 = freeze i32 %5
  %10 = ptrtoint ptr %p to i32
  %11 = inttoptr i32 %10 to ptr
  %12 = xor i64 ptrtoint (ptr @table to i64), 1
  %13 = call i32 @llvm.umax.i32(i32 %9, i32 3)
  ret i32 %13
}

define double @floats(float %a, <2 x double> %v) {
  %1 = fadd fast float %a, 1.0
  %2 = fneg nnan ninf float %1
  %3 = fcmp nsz uge float %2, 0x7FF0000000000000
  %4 = fpext float %2 to double
  %5 = fdiv arcp double %4, 1.0e300, !fpmath !12
  %6 = insertelement <2 x double> %v, double %5, i8 1
  %7 = shufflevector <2 x double> %6, <2 x double> <double 1.0, double 2.0>, <3 x i32> <i32 3, i32 poison, i32 0>
  %8 = extractelement <3 x double> %7, i64 0
  %9 = call contract double @llvm.fmuladd.f64(double %8, double %8, double %4)
  ret double %9
}

define double @strict(double %a) strictfp {
  %1 = call double @llvm.experimental.constrained.fadd.f64(double %a, double %a, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %2 = call double @llvm.experimental.constrained.floor.f64(double %1, metadata !"fpexcept.strict") strictfp
  %3 = call i1 @llvm.experimental.constrained.fcmp.f64(double %2, double %a, metadata !"oeq", metadata !"fpexcept.strict") strictfp
  ret double %2
}

define void @memory(ptr %p, i32 %i, <2 x i64> %lanes) {
  %slot = alloca %record
  %rows = alloca i64, i32 %i, align 16
  call void @llvm.lifetime.start.p0(ptr %slot)
  %field = getelementptr inbounds nuw %record, ptr %p, i64 1, i32 1, i32 %i, i32 1
  %gathered = getelementptr nusw i32, ptr %p, <2 x i64> %lanes
  %1 = load volatile ptr, ptr %field, !nonnull !11, !noundef !11, !align !13, !tbaa !3
  %2 = load atomic i8, ptr %1 syncscope("singlethread") acquire, align 1, !range !14
  store i8 %2, ptr getelementptr (i8, ptr @table, i64 3), !alias.scope !7, !noalias !8
  %3 = atomicrmw volatile umax ptr %p, i32 %i seq_cst
  %4 = cmpxchg weak ptr %p, i32 %3, i32 0 acq_rel monotonic
  %5 = extractvalue { i32, i1 } %4, 0
  %6 = insertvalue %record { i32 1, [4 x { i16, double }] poison }, i16 2, 1, 3, 0
  store %record %6, ptr %slot
  fence release
  call void @llvm.memcpy.p0.p0.i32(ptr align 8 %rows, ptr align 4 %slot, i32 %i, i1 true) nomerge
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 9, i1 false)
  ret void
}

define i32 @control(i32 %x, ...) personality ptr @personality {
entry:
  switch i32 %x, label %call [ i32 1, label %loop
                               i32 2, label %loop ], !prof !15
loop:
  %n = phi i32 [ 0, %entry ], [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %n, 1
  %again = icmp ne i32 %next, %x
  br i1 %again, label %loop, label %call, !llvm.loop !16
call:
  %r = invoke i32 (ptr, ...) @print(ptr null, double 1.0, i32 signext %x) [ "deopt"(i32 %x) ] to label %jump unwind label %pad
jump:
  %s = callbr i32 asm sideeffect "jmp ${1:l}", "=r,!i"() to label %done [label %done2]
done:
  %t = tail call i32 (ptr, ...) @print(ptr null)
  ret i32 %r
done2:
  %u = va_arg ptr null, i32
  ret i32 %u
pad:
  %e = landingpad { ptr, i32 } cleanup catch ptr @table filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %e
}

declare i32 @print(ptr, ...) nomerge
declare i32 @personality(...)

!0 = !{!"root"}
!1 = !{!"scalar", !0, i64 0}
!2 = !{!"struct", !1, i64 0, !1, i64 8}
!3 = !{!2, !1, i64 8}
!4 = distinct !{!4}
!5 = distinct !{!5, !4}
!6 = distinct !{!6, !4, !"other"}
!7 = !{!5}
!8 = !{!6}
!10 = !{!"branch_weights", !"expected", i32 2000, i32 1}
!11 = !{}
!12 = !{float 2.5}
!13 = !{i64 16}
!14 = !{i8 0, i8 2, i8 5, i8 7}
!15 = !{!"branch_weights", i32 1, i32 2, i32 3}
!16 = distinct !{!16, !17}
!17 = !{!"llvm.loop.mustprogress"}
!20 = !{!"function_entry_count", i64 12}
