target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @lanes(ptr addrspace(1) %out, i32 %limit) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %twice = add i32 %limit, %limit
  %is_low = icmp ult i32 %id, %twice
  br i1 %is_low, label %low, label %join
low:
  br label %join
join:
  %control = phi i32 [ 1, %low ], [ 2, %entry ]
  br label %loop
loop:
  %count = phi i32 [ 0, %join ], [ %next, %loop ]
  %next = add i32 %count, 1
  %is_done = icmp ugt i32 %next, %id
  br i1 %is_done, label %done, label %loop
done:
  %temporal = mul i32 %next, 3
  %sum = add i32 %temporal, %control
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
