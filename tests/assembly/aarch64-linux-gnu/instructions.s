add x0, x1, #-8; cmp w2, -1; bic w0, w1, #0xff; ldr x0, [x1, #-8]; strh w0, [x1, 3]
#= 20 20 00 d1 5f 04 00 31 20 5c 18 12 20 80 5f f8 20 30 00 78

mov x0, #-2; mov w1, 0xffff0000; mov x2, #0x5555555555555555; mov sp, x3; add sp, sp, x4
#= 20 00 80 92 e1 ff bf 52 e2 f3 00 b2 7f 00 00 91 ff 63 24 8b

1: beq 1b; b.CC 2f; tbz x0, #40, 1b; adr x1, 2f; .byte 1, 2, 3, 4; 2: RET
#= 00 00 00 54 83 00 00 54 c0 ff 47 b6 41 00 00 10 01 02 03 04 c0 03 5f d6

ld4 {v30.8b - v1.8b}, [x0], #32; st1 {v0.s}[3], [sp], x2; mov v1.d[1], v2.d[0]; fmov d0, #-1.5e+0
#= 1e 00 df 0c e0 93 82 4d 41 04 18 6e 00 10 7f 1e

sum .req v3; count .req w4; add sum.4s, sum.4s, v0.4s; dup sum.4s, count; .unreq sum; sum .req x5; neg sum, sum
#= 63 84 a0 4e 83 0c 04 4e e5 03 05 cb

ldr x0, =0x1122334455667788; ldr w1, =0x12345678; ret; .ltorg; .inst 0xd503201f
#= 80 00 00 58 a1 00 00 18 c0 03 5f d6 00 00 00 00 88 77 66 55 44 33 22 11 78 56 34 12 1f 20 03 d5

add x0, x0, #(2f - 1f); movz x1, #:abs_g1:0x12345678; 1: .xword 1; 2:
#= 00 20 00 91 81 46 a2 d2 01 00 00 00 00 00 00 00

mrs x0, s3_3_c4_c2_0; msr FPCR, x0; dc zva, x1; dmb ishld; prfm pldl1keep, [x0, #8]; casal w0, w1, [x2]
#= 00 42 3b d5 00 44 1b d5 21 74 0b d5 bf 39 03 d5 00 04 80 f9 41 fc e0 88

.macro put reg, base, index; str \reg, \base, \index; .endm; put q7, [x0, x1]
#= 07 68 a1 3c

add x0, x1, #4097
#! 1:1: invalid operands for 'add'

add x0, w1, x2
#! 1:1: invalid operands for 'add'

ld2 {v0.4s, v2.4s}, [x0]
#! 1:1: invalid operands for 'ld2'

ldr x0, [x1, w2, lsl #3]
#! 1:1: invalid operands for 'ldr'

ptrue p0.b
#! 1:1: unsupported instruction 'ptrue'

tbz w0, #1, 1f; .zero 32768; 1:
#! 1:1: 

ccmp x0, #-1, #0, eq
#! 1:1: invalid operands for 'ccmp'
