; test: infer-address-spaces
target triple = "amdgcn-amd-amdhsa"

@shared = addrspace(3) global [64 x float] poison

define float @through_a_loop(i64 %count) {
entry:
  %first = addrspacecast ptr addrspace(3) @shared to ptr
  br label %loop
loop:
  %place = phi ptr [ %first, %entry ], [ %next, %loop ]
  %index = phi i64 [ 0, %entry ], [ %more, %loop ]
  %value = load float, ptr %place
  %next = getelementptr float, ptr %place, i64 1
  %more = add i64 %index, 1
  %is_done = icmp eq i64 %more, %count
  br i1 %is_done, label %done, label %loop
done:
  ret float %value
  ; check: phi ptr addrspace(3)
  ; check: load float, ptr addrspace(3)
}

define void @two_spaces(i1 %which, ptr addrspace(1) %global, ptr addrspace(3) %local) {
  %first = addrspacecast ptr addrspace(1) %global to ptr
  %second = addrspacecast ptr addrspace(3) %local to ptr
  %either = select i1 %which, ptr %first, ptr %second
  store i32 1, ptr %either
  ret void
  ; check: store i32 1, ptr %
}

; The address that is stored stays generic.
define void @stored(ptr addrspace(1) %global) {
  %generic = addrspacecast ptr addrspace(1) %global to ptr
  store ptr %generic, ptr %generic
  ret void
  ; check: store ptr %.., ptr addrspace(1)
}
