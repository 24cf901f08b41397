; Hoisting, sinking and merging of common code, and the clean-ups of exceptions.
; test: simplifycfg

declare void @hook(i32)
declare void @left()
declare void @right()
declare void @quiet() nounwind
declare i32 @personality(...)

define void @hoisted(i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @hook(i32 1) ; check: @hook
  call void @left() ; check: br i1
  br label %join
b:
  call void @hook(i32 1)
  call void @right()
  br label %join
join:
  ret void
}

define void @marked_is_not_hoisted(i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @hook(i32 1) nomerge ; check: br i1
  call void @left() ; check: @hook
  br label %join
b:
  call void @hook(i32 1) nomerge
  call void @right()
  br label %join
join:
  ret void
}

define void @sunk(i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @left()
  call void @hook(i32 1) ; check: phi i32
  br label %join
b:
  call void @right()
  call void @hook(i32 2) ; check: @hook(i32 %
  br label %join
join:
  ret void
}

define void @one_mark_stops_sinking(i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @left()
  call void @hook(i32 1) ; check-not: phi
  br label %join
b:
  call void @right()
  call void @hook(i32 2) nomerge
  br label %join
join:
  ret void
}

define void @stores_become_a_select(i1 %c, ptr %p) {
  br i1 %c, label %a, label %b
a:
  %x = getelementptr i8, ptr %p, i64 8
  store i32 3, ptr %x ; check: select
  br label %join
b:
  %y = getelementptr i8, ptr %p, i64 8
  store i32 9, ptr %y ; check-not: br i1
  br label %join
join:
  ret void
}

define void @stores_to_two_places(i1 %c, ptr %p, ptr %q) {
  br i1 %c, label %a, label %b
a:
  store i32 3, ptr %p ; check: br i1
  br label %join
b:
  store i32 3, ptr %q
  br label %join
join:
  ret void
}

define i8 @flags_of_both(i1 %c, i8 %n) {
  br i1 %c, label %a, label %b
a:
  %x = add nsw i8 %n, 1 ; check-not: nsw
  call void @left()
  br label %join
b:
  %y = add i8 %n, 1
  call void @right()
  br label %join
join:
  %r = phi i8 [ %x, %a ], [ %y, %b ]
  ret i8 %r
}

define void @traps_become_one(i1 %c, i1 %d) {
  br i1 %c, label %first, label %next ; check: br i1 %0, label %4, label %3
first:
  call void @llvm.trap()
  unreachable
next:
  call void @left()
  br i1 %d, label %second, label %end ; check: br i1 %1, label %4, label %5
second:
  call void @llvm.trap()
  unreachable
end:
  ret void
}

define void @marked_traps_stay_apart(i1 %c, i1 %d) {
  br i1 %c, label %first, label %next
first:
  call void @llvm.trap() nomerge
  unreachable
next:
  call void @left()
  br i1 %d, label %second, label %end ; check: br i1 %1, label %5, label %6
second:
  call void @llvm.trap() nomerge
  unreachable
end:
  ret void
}

define void @cannot_unwind() personality ptr @personality {
  invoke void @quiet() to label %fine unwind label %pad ; check-not: invoke
fine:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @left()
  resume { ptr, i32 } %e
}

define void @only_resumes() personality ptr @personality {
  invoke void @left() to label %fine unwind label %pad ; check-not: invoke
fine:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  %object = extractvalue { ptr, i32 } %e, 0
  %kind = extractvalue { ptr, i32 } %e, 1
  br label %again
again:
  %half = insertvalue { ptr, i32 } poison, ptr %object, 0
  %whole = insertvalue { ptr, i32 } %half, i32 %kind, 1
  resume { ptr, i32 } %whole
}

define void @resumes_something_else() personality ptr @personality {
  invoke void @left() to label %fine unwind label %pad ; check: invoke
fine:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  %object = extractvalue { ptr, i32 } %e, 0
  %kind = extractvalue { ptr, i32 } %e, 1
  br label %again
again:
  %half = insertvalue { ptr, i32 } poison, ptr %object, 0
  %whole = insertvalue { ptr, i32 } %half, i32 1, 1
  resume { ptr, i32 } %whole
}

define void @cleans_up() personality ptr @personality {
  invoke void @left() to label %fine unwind label %pad ; check: invoke
fine:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @right()
  resume { ptr, i32 } %e
}

define void @catches() personality ptr @personality {
  invoke void @left() to label %fine unwind label %pad ; check: invoke
fine:
  ret void
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  resume { ptr, i32 } %e
}
