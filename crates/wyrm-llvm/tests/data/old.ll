; Spellings from before LLVM 22, which only the text reader meets in this form.
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"

%list = type { i32, %list*, void (%holder)* }
%holder = type { %list, [2 x %holder]* }

@wide = global { i64, i128 } { i64 1, i128 2 }
@head = global %list zeroinitializer
@tail = global i8* bitcast (%list** getelementptr inbounds (%list, %list* @head, i64 0, inrange i32 1) to i8*)

define i64 @f(%list* nocapture noreadafterunwind %l) argmemonly readonly !dbg !3 {
  %slot = alloca i32
  %bytes = bitcast i32* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %bytes)
  call void @llvm.dbg.declare(metadata i32* %slot, metadata !4, metadata !DIExpression()), !dbg !5
  %next = getelementptr %list, %list* %l, i32 0, i32 1
  load %list*, %list** %next, !tbaa !7
  ret i64 select (i1 icmp eq (%list* @head, %list* null), i64 1, i64 and (i64 ptrtoint (%list* @head to i64), i64 7))
}

declare void @llvm.lifetime.start.p0i8(i64 immarg, i8* nocapture)
declare void @llvm.dbg.declare(metadata, metadata, metadata) nounwind readnone

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", isLocal: false, isDefinition: true, type: !DISubroutineType(types: null), unit: !0)
!4 = !DILocalVariable(name: "slot", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
!6 = !{!"root"}
!7 = !{!"pointer", !6}

^0 = module: (path: "a.o", hash: (0, 0, 0, 0, 0))
