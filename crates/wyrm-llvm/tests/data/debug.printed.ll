source_filename = "a.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@count = global i32 0, !dbg !0

define i32 @f(i32 %0) !dbg !1 {
  %2 = alloca [4 x i8], align 4
    #dbg_declare(ptr %2, !2, !DIExpression(), !DILocation(line: 2, column: 3, scope: !1))
  %3 = add i32 %0, 1, !dbg !DILocation(line: 10, column: 1, scope: !3, inlinedAt: !4)
    #dbg_value(!DIArgList(i32 %0, i32 %3), !2, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !DILocation(line: 2, column: 3, scope: !1))
    #dbg_value(i32 7, !2, !DIExpression(DW_OP_LLVM_fragment, 0, 16), !DILocation(line: 2, column: 3, scope: !1))
    #dbg_value(ptr poison, !2, !DIExpression(), !DILocation(line: 2, column: 3, scope: !1))
    #dbg_label(!5, !DILocation(line: 2, column: 3, scope: !1))
    #dbg_value(i32 %3, !2, !DIExpression(), !DILocation(line: 2, column: 3, scope: !1))
  ret i32 %3, !dbg !DILocation(line: 2, column: 3, scope: !1)
}

!llvm.dbg.cu = !{!6}
!llvm.module.flags = !{!7}
!0 = !DIGlobalVariableExpression(var: !8, expr: !DIExpression())
!1 = distinct !DISubprogram(name: "f", scope: !9, file: !9, line: 1, type: !10, flags: DIFlagPublic | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !6)
!2 = !DILocalVariable(name: "x", arg: 1, scope: !1, file: !9, line: 1, type: !11)
!3 = distinct !DILexicalBlock(scope: !12, file: !9, line: 9, column: 8)
!4 = distinct !DILocation(line: 3, column: 0, scope: !1)
!5 = !DILabel(scope: !1, name: "out", file: !9, line: 4)
!6 = distinct !DICompileUnit(language: DW_LANG_C11, file: !9, producer: "test", isOptimized: true, emissionKind: FullDebug, globals: !13, splitDebugInlining: false)
!7 = !{i32 2, !"Debug Info Version", i32 3}
!8 = distinct !DIGlobalVariable(name: "count", scope: !6, file: !9, type: !14)
!9 = !DIFile(filename: "a.c", directory: "")
!10 = !DISubroutineType(types: !15)
!11 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!12 = distinct !DISubprogram(name: "g", scope: !9, file: !9, line: 9, type: !10, spFlags: DISPFlagDefinition, unit: !6)
!13 = !{!0}
!14 = !DICompositeType(tag: DW_TAG_array_type, baseType: !16, size: 64, elements: !17)
!15 = !{!11, null}
!16 = !DICompositeType(tag: DW_TAG_enumeration_type, elements: !18)
!17 = !{!19}
!18 = !{!20, !21}
!19 = !DISubrange(count: -1, lowerBound: 0)
!20 = !DIEnumerator(name: "low", value: -5)
!21 = !DIEnumerator(name: "high", value: 18446744073709551615, isUnsigned: true)
