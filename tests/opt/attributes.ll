; test: function-attrs

@variable = global i32 0
@table = constant i32 0

declare void @unknown()

define void @reads_and_writes(ptr %p) {
  %x = load i32, ptr @variable
  store i32 %x, ptr %p
  ret void
}

define i1 @assumes(i1 %c) {
  call void @llvm.assume(i1 %c)
  %x = load i1, ptr @table
  ret i1 %x
}

define void @walks(ptr %p, i1 %c) {
entry:
  br label %loop
loop:
  %q = phi ptr [ %p, %entry ], [ %next, %loop ]
  %x = load i8, ptr %q
  %next = getelementptr i8, ptr %q, i64 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

define void @alternates(ptr %p, ptr %other, i1 %c) {
entry:
  br label %loop
loop:
  %q = phi ptr [ %p, %entry ], [ %other, %loop ]
  store i8 0, ptr %q
  br i1 %c, label %loop, label %end
end:
  ret void
}

define void @swaps(ptr %p, ptr %q, ptr %kept) {
  store i8 0, ptr %p
  %x = load i8, ptr %kept
  call void @swaps(ptr %q, ptr %p, ptr %kept)
  ret void
}

define void @calls_out(ptr %p) {
  call void @unknown()
  store ptr %p, ptr @variable
  ret void
}

; check: @reads_and_writes(ptr..captures(none)..) #0
; check: @alternates(ptr..%0, ptr %1, i1 %2)
; check: @swaps(ptr %0, ptr %1, ptr..captures(none)
; check: @calls_out(ptr %0) {
; check: #0 = { norecurse nounwind willreturn memory(read, argmem: write, inaccessiblemem: none
; check: #1 = { norecurse nounwind willreturn memory(none) }
; check: #2 = { norecurse nounwind memory(argmem: read) }
; check: #3 = { norecurse nounwind memory(write, inaccessiblemem: none) }
; check: #4 = { nounwind memory(argmem: readwrite) }
