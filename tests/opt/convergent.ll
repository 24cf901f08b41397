; The set of lanes that reach a convergent call together must stay as it is.
; test: default<O3>
target triple = "amdgcn-amd-amdhsa"

declare void @first()
declare void @second()
declare i32 @vote(i32) convergent nounwind willreturn memory(none)

; Threading would give each side its own copy.
define void @not_threaded(i1 %which) {
  br i1 %which, label %before, label %join
before:
  call void @first()
  br label %join
join:
  call void @llvm.amdgcn.s.barrier()
  br i1 %which, label %after, label %done
after:
  call void @second()
  br label %done
done:
  ret void
  ; check: @first
  ; check: br label
  ; check: s.barrier
  ; check: br i1
}

define i32 @not_sunk(i1 %which, i32 %x) {
  %votes = call i32 @vote(i32 %x)
  br i1 %which, label %use, label %done
use:
  call void @first()
  ret i32 %votes
done:
  ret i32 0
  ; check: @vote
  ; check: br i1
}

define i32 @not_hoisted(i1 %which, i32 %x) {
  br i1 %which, label %left, label %right
left:
  %some = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  call void @first()
  ret i32 %some
right:
  %others = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  call void @second()
  ret i32 %others
  ; check: br i1
  ; check: readfirstlane
}

; Fewer lanes make the second call, so it may give something else.
define i32 @not_shared(i1 %which, i32 %x) {
  %all = call i32 @vote(i32 %x)
  br i1 %which, label %again, label %done
again:
  %some = call i32 @vote(i32 %x)
  %difference = sub i32 %all, %some
  ret i32 %difference
done:
  ret i32 0
  ; check: br i1
  ; check: @vote
  ; check: sub i32
}

define void @kept_in_the_loop(i32 %x, i32 %count, ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  %lanes = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  store volatile i32 %lanes, ptr addrspace(1) %out
  %next = add i32 %index, 1
  %is_done = icmp eq i32 %next, %count
  br i1 %is_done, label %done, label %loop
done:
  ret void
  ; check: phi i32
  ; check: ballot
}
