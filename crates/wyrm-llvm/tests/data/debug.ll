; Locations, inlined calls and variable records.
source_filename = "a.c"

@count = global i32 0, !dbg !20

define i32 @f(i32 %x) !dbg !3 {
  %slot = alloca i32
    #dbg_declare(ptr %slot, !6, !DIExpression(), !8)
  %y = add i32 %x, 1, !dbg !9
    #dbg_value(!DIArgList(i32 %x, i32 %y), !6, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !8)
    #dbg_value(i32 7, !6, !DIExpression(DW_OP_LLVM_fragment, 0, 16), !8)
    #dbg_value(ptr @count, !6, !DIExpression(), !8)
    #dbg_label(!12, !8)
  %same = getelementptr i8, ptr %slot, i64 0, !dbg !8
    #dbg_value(i32 %y, !6, !DIExpression(), !8)
  ret i32 %y, !dbg !8
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "test", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, globals: !{!20}, splitDebugInlining: false)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 1, type: !4, flags: DIFlagPublic | DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!4 = !DISubroutineType(types: !{!5, null})
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "x", arg: 1, scope: !3, file: !1, line: 1, type: !5)
!7 = distinct !DISubprogram(name: "g", scope: !1, file: !1, line: 9, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!8 = !DILocation(line: 2, column: 3, scope: !3)
!9 = !DILocation(line: 10, column: 1, scope: !11, inlinedAt: !10)
!10 = distinct !DILocation(line: 3, scope: !3)
!11 = distinct !DILexicalBlock(scope: !7, file: !1, line: 9, column: 8)
!12 = !DILabel(scope: !3, name: "out", file: !1, line: 4)
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "count", scope: !0, file: !1, type: !22, isLocal: false, isDefinition: true)
!22 = !DICompositeType(tag: DW_TAG_array_type, baseType: !23, size: 64, elements: !{!DISubrange(count: -1, lowerBound: 0)})
!23 = !DICompositeType(tag: DW_TAG_enumeration_type, elements: !{!DIEnumerator(name: "low", value: -5), !DIEnumerator(name: "high", value: 18446744073709551615, isUnsigned: true)})
