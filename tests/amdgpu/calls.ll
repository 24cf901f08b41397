; Calls, stacks and branches.
; test: amdgpu
target triple = "amdgcn-amd-amdhsa"

define i32 @fibonacci(i32 %n) noinline {
  %is_small = icmp ult i32 %n, 2
  br i1 %is_small, label %small, label %large
small:
  ret i32 %n
large:
  %one_less = sub i32 %n, 1
  %two_less = sub i32 %n, 2
  %first = call i32 @fibonacci(i32 %one_less)
  %second = call i32 @fibonacci(i32 %two_less)
  %sum = add i32 %first, %second
  ret i32 %sum
  ; check: s_swappc_b64 s[30:31]
  ; check: s_setpc_b64 s[30:31]
  ; run: @fibonacci(10) == 55
}

define i32 @last(<40 x i32> %lanes) noinline {
  %lane = extractelement <40 x i32> %lanes, i32 39
  ret i32 %lane
  ; check: scratch_load_b32
}

define i32 @on_the_stack(i32 %value) {
  %lanes = insertelement <40 x i32> zeroinitializer, i32 %value, i32 39
  %result = call i32 @last(<40 x i32> %lanes)
  ret i32 %result
  ; run: @on_the_stack(77) == 77
}

define i32 @variable_size(i32 %count) noinline {
  %array = alloca i32, i32 %count, align 64, addrspace(5)
  %end = getelementptr i32, ptr addrspace(5) %array, i32 %count
  %last = getelementptr i32, ptr addrspace(5) %end, i32 -1
  store volatile i32 %count, ptr addrspace(5) %last
  %more = call i32 @fibonacci(i32 5)
  %kept = load volatile i32, ptr addrspace(5) %last
  %sum = add i32 %kept, %more
  ret i32 %sum
  ; run: @variable_size(100) == 105
}

define amdgpu_kernel void @uniform_branch(ptr addrspace(1) %out, i32 %n) {
  %is_zero = icmp eq i32 %n, 0
  br i1 %is_zero, label %write, label %done
write:
  store i32 1, ptr addrspace(1) %out
  br label %done
done:
  ret void
  ; check: s_cbranch_scc
  ; check-not: exec
}

define void @divergent_branch(ptr addrspace(1) %out, i32 %n) {
  %is_zero = icmp eq i32 %n, 0
  br i1 %is_zero, label %write, label %done
write:
  store i32 1, ptr addrspace(1) %out
  br label %done
done:
  ret void
  ; check: s_and_saveexec_b32
  ; check: global_store_b32
  ; check: exec_lo
}
