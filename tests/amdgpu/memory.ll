; Each kind of memory, and atomic operations.
; test: amdgpu
target triple = "amdgcn-amd-amdhsa"

@shared = internal addrspace(3) global [64 x i32] poison, align 16
@bytes = internal addrspace(1) global [4 x i8] c"\01\02\03\04", align 4
@table = internal addrspace(4) constant [4 x i16] [i16 1, i16 -2, i16 3, i16 -4]

define amdgpu_kernel void @reverse(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr inbounds i32, ptr addrspace(1) %data, i32 %id
  %value = load i32, ptr addrspace(1) %place
  %mine = getelementptr inbounds i32, ptr addrspace(3) @shared, i32 %id
  store i32 %value, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %other = xor i32 %id, 63
  %theirs = getelementptr inbounds i32, ptr addrspace(3) @shared, i32 %other
  %result = load i32, ptr addrspace(3) %theirs
  store i32 %result, ptr addrspace(1) %place
  ret void
  ; check: global_load_b32 ..s[
  ; check: s_waitcnt vmcnt(0)
  ; check: ds_store_b32
  ; check: s_waitcnt ..lgkmcnt(0)
  ; check: s_barrier
  ; check: buffer_gl0_inv
  ; check: ds_load_b32
}

define void @tuples(ptr addrspace(1) %to, ptr addrspace(1) %from) {
  %lanes = load <4 x float>, ptr addrspace(1) %from
  %twice = fadd <4 x float> %lanes, %lanes
  store <4 x float> %twice, ptr addrspace(1) %to
  ret void
  ; check: global_load_b128
  ; check: global_store_b128
  ; check-not: v_mov
}

define i32 @publish(ptr addrspace(1) %data, ptr addrspace(1) %flag) {
  store i32 1, ptr addrspace(1) %data
  %old = atomicrmw add ptr addrspace(1) %flag, i32 1 syncscope("agent") acq_rel
  ret i32 %old
  ; check: global_store_b32
  ; check: s_waitcnt_vscnt null, 0
  ; check: global_atomic_add_u32 .. glc
  ; check: s_waitcnt vmcnt(0)
  ; check: buffer_gl1_inv
  ; check: buffer_gl0_inv
}

define i32 @constant(i32 %index) {
  %place = getelementptr i16, ptr addrspace(4) @table, i32 %index
  %value = load i16, ptr addrspace(4) %place
  %wide = sext i16 %value to i32
  ret i32 %wide
  ; check: global_load_i16
  ; run: @constant(3) == -4
}

define i32 @generic(i1 %is_private, i32 %value) {
  %slot = alloca i32, addrspace(5)
  store i32 1, ptr addrspace(5) %slot
  store i32 2, ptr addrspace(3) @shared
  %private = addrspacecast ptr addrspace(5) %slot to ptr
  %either = select i1 %is_private, ptr %private, ptr addrspacecast (ptr addrspace(3) @shared to ptr)
  store volatile i32 %value, ptr %either
  %first = load i32, ptr addrspace(5) %slot
  %second = load i32, ptr addrspace(3) @shared
  %difference = sub i32 %first, %second
  ret i32 %difference
  ; check: flat_store_b32
  ; run: @generic(1, 10) == 8
  ; run: @generic(0, 10) == -9
}

define i32 @null_in_local_memory(i64 %address) {
  %generic = inttoptr i64 %address to ptr
  %local = addrspacecast ptr %generic to ptr addrspace(3)
  %number = ptrtoint ptr addrspace(3) %local to i32
  ret i32 %number
  ; run: @null_in_local_memory(0) == -1
}

define i32 @atomic_byte(i32 %index, i8 %more) {
  %place = getelementptr i8, ptr addrspace(1) @bytes, i32 %index
  %old = atomicrmw add ptr addrspace(1) %place, i8 %more monotonic
  %outcome = cmpxchg ptr addrspace(1) @bytes, i8 %old, i8 9 monotonic monotonic
  %all = load i32, ptr addrspace(1) @bytes
  ret i32 %all
  ; run: @atomic_byte(2, 255) == 0x04020201
  ; run: @atomic_byte(0, 0) == 0x04030209
}

define i32 @atomic_in_private_memory(i32 %first, i32 %second) {
  %slot = alloca i32, addrspace(5)
  store i32 %first, ptr addrspace(5) %slot
  %old = atomicrmw max ptr addrspace(5) %slot, i32 %second seq_cst
  %new = load i32, ptr addrspace(5) %slot
  %sum = add i32 %old, %new
  ret i32 %sum
  ; check-not: atomic_
  ; run: @atomic_in_private_memory(3, 10) == 13
}

; The wave that held the lock before has written the total, behind the scalar cache's back.
define amdgpu_kernel void @locked(ptr addrspace(1) %total) {
entry:
  br label %spin
spin:
  %held = atomicrmw xchg ptr addrspace(3) @shared, i32 1 syncscope("workgroup") acquire
  %waits = icmp ne i32 %held, 0
  br i1 %waits, label %spin, label %add
add:
  %old = load i32, ptr addrspace(1) %total ; check: global_load_b32
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(1) %total
  store atomic i32 0, ptr addrspace(3) @shared syncscope("workgroup") release, align 4
  ret void
}

@nowhere = addrspace(1) global ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3))

define i1 @null_in_an_initializer() {
  %pointer = load ptr addrspace(3), ptr addrspace(1) @nowhere
  %generic = addrspacecast ptr addrspace(3) %pointer to ptr
  %is_null = icmp eq ptr %generic, null
  ret i1 %is_null
  ; run: @null_in_an_initializer() == 1
}
