s_waitcnt_vscnt null, 0
#= 00 00 7c bc

s_waitcnt_vscnt s0, 0
#! 1:1: operand 1 of s_waitcnt_vscnt must be null

s_waitcnt vmcnt(1) & lgkmcnt(0) ; a comment
#= 07 04 89 bf

v_add_f32 v0, 1.0, v1
#= f2 02 00 06

v_add_f32 v0, -|v1|, s2
#= 00 01 03 d5 01 05 00 20

v_add_f32_e32 v0, v1, s2
#! 1:1: the instruction has no such form

v_fma_f32 v0, s0, s1, s2
#! 1:1: this instruction can read at most 2

v_lshlrev_b64 v[0:1], s0, s[2:3]
#! 1:1: this instruction can read at most 1

s_add_u32 s0, 1000, 2000
#! 1:1: an instruction can hold only one literal

s_mov_b64 s[1:2], 0
#! 1:1: operand 1 of s_mov_b64 must be 2 aligned scalar registers

s_mov_b32 s0, v0
#! 1:1: operand 2 of s_mov_b32 must be 1 scalar register

v_mad_u64_u32 v[0:1], null, v1, v2, 0
#! 1:1: on gfx1100 the result of this instruction must not overlap

global_load_b32 v0, v1, s[2:3] offset:4096
#! 1:1: the offset of global_load_b32 must be from -4096 to 4095

again: s_nop 0
s_cbranch_scc1 again
#= 00 00 80 bf fe ff a2 bf

image_load v0, v0, s[0:7]
#! 1:1: unsupported instruction 'image_load'

v_dual_mov_b32 v4, v0 :: v_dual_lshlrev_b32 v3, 2, v0
#= 00 01 22 ca 82 00 02 04

v_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v2, 0
#! 1:1: one result must be in an even register

v_dual_mov_b32 v0, v4 :: v_dual_mov_b32 v1, v8
#! 1:1: the sources in each position must be in different banks

v_dual_mov_b32 v0, v4 :: v_dual_mov_b32 v1, v5, v6
#! 1:
