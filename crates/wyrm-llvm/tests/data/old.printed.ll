target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%list = type { i32, ptr, ptr }
@wide = global <{ [24 x i8] }> <{ [24 x i8] c"\01\00\00\00\00\00\00\00\02\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00" }>, align 8
@head = global %list zeroinitializer
@tail = global ptr getelementptr (i8, ptr @head, i64 8)

define i64 @f(ptr dead_on_unwind captures(none) %0) #0 !dbg !0 {
  %2 = icmp eq ptr @head, null
  %3 = ptrtoint ptr @head to i64
  %4 = and i64 %3, 7
  %5 = select i1 %2, i64 1, i64 %4
  %6 = alloca [4 x i8], align 4
  call void @llvm.lifetime.start.p0(ptr %6)
    #dbg_declare(ptr %6, !1, !DIExpression(), !DILocation(line: 1, column: 0, scope: !0))
  %7 = getelementptr i8, ptr %0, i64 8
  %8 = load ptr, ptr %7, align 8, !tbaa !2
  ret i64 %5
}

declare void @llvm.lifetime.start.p0(ptr)

attributes #0 = { memory(argmem: read) }
!llvm.dbg.cu = !{!3}
!llvm.module.flags = !{!4}
!0 = distinct !DISubprogram(name: "f", type: !5, spFlags: DISPFlagDefinition, unit: !3)
!1 = !DILocalVariable(name: "slot", scope: !0)
!2 = !{!6, !6, i64 0}
!3 = distinct !DICompileUnit(language: DW_LANG_C99, file: !7)
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = !DISubroutineType(types: null)
!6 = !{!"pointer", !8, i64 0}
!7 = !DIFile(filename: "a.c", directory: "/")
!8 = !{!"root"}
