; A variable's record follows its value where it can, and otherwise says that the value is lost.
; test: sroa,instcombine,simplifycfg,reassociate

define i32 @salvaged(i32 %x, i32 %y) !dbg !10 {
  ; check: #dbg_value(i32 .. !DIExpression(DW_OP_plus_uconst, 4, DW_OP_constu, 3, DW_OP_xor, DW_OP_stack_value)
  %sum = add i32 %x, 4
  %dead = xor i32 %sum, 3
    #dbg_value(i32 %dead, !11, !DIExpression(), !12)
  %kept = mul i32 %x, %y
  ; check: #dbg_value(!DIArgList(i32 .., i32 .. !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_stack_value)
  %difference = sub i32 %x, %y
    #dbg_value(i32 %difference, !11, !DIExpression(), !12)
  %more = mul i32 %kept, %kept
  ; check: #dbg_value(ptr poison, .. !DIExpression(DW_OP_LLVM_fragment, 0, 16)
  %quotient = udiv i32 %x, 7
    #dbg_value(i32 %quotient, !11, !DIExpression(DW_OP_LLVM_fragment, 0, 16), !12)
  ret i32 %more
}

; The branch goes, so after it the variable is neither 1 nor 2.
define i32 @skipped(i32 %x) !dbg !20 {
  %variable = alloca i32
    #dbg_declare(ptr %variable, !21, !DIExpression(), !22)
  ; check: #dbg_value(i32 1,
  store i32 1, ptr %variable
  %is_zero = icmp eq i32 %x, 0
  %square = mul i32 %x, %x
  br i1 %is_zero, label %then, label %end
then:
  store i32 2, ptr %variable
  br label %end
end:
  ; check: #dbg_value(ptr poison,
  ; check-not: #dbg_value(i32 2,
  ret i32 %square
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "records.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = !DISubroutineType(types: !{})
!10 = distinct !DISubprogram(name: "salvaged", file: !1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!11 = !DILocalVariable(name: "v", scope: !10, type: !3)
!12 = !DILocation(line: 1, scope: !10)
!20 = distinct !DISubprogram(name: "skipped", file: !1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!21 = !DILocalVariable(name: "v", scope: !20, type: !3)
!22 = !DILocation(line: 2, scope: !20)
