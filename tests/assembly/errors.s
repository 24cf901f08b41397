nop
  vpternlogd $1, %xmm0, %xmm0, %xmm0
#! 2:3: unsupported instruction 'vpternlogd': wyrm has AVX2, but not AVX-512

vpaddd %ymm0, %zmm1, %zmm2
#! 1:15: the register 'zmm1' needs AVX-512

vpaddd %ymm0, %ymm1, %ymm2{%k1}
#! 1:27: masks and broadcasts need AVX-512

inc (%rax)
#! 1:1: the size of the memory operand is ambiguous

addq %eax, %ebx
#! 1:1: invalid operands for instruction 'addq'

mov %ah, %sil
#! 1:1: invalid operands

lea (%rax,%rsp), %rax
#! 1:1: invalid operands

mov 0x80000000(%rax), %eax
#! 1:1: the displacement does not fit

.code32
#! 1:1: only 64-bit code

jmp 2b
#! 1:5: undefined local label '2b'

nop
jmp .Lnowhere
nop
#! 2:1: undefined local label '.Lnowhere'

loop 1f; .zero 200; 1:
#! 1:1: the value 200 does not fit

a: nop
 a:
#! 2:2: symbol 'a' is already defined

.byte 256
#! 1:1: the value 256 does not fit

.long 1 / 0
#! 1:1: division by zero

.ascii "open
#! 1:1: unterminated string

nop /* open
#! 1:5: expected an expression

.set a, b
.set b, a
#! 1:1: 'a' is defined by itself

.data; a: .bss; b: .text
.long a - b
#! 2:1: the difference of two addresses

.zero 4; .org 2
#! 1:10: the location cannot move backward

1: .skip 2f - 1b + 1; 2:
#! 1:4: this size depends on itself

.bss; .byte 1
#! 1:7: section '.bss' can hold only zeros

.macro forever
forever
.endm
forever
#! 4:1: macros and included files nest more than 200 deep

.rept 1000000000000
nop
.endr
#! 1:1: macros and repetitions make more than 256 MiB

.macro twice text
twice \text\text
.endm
twice x
#! 4:1: macros and repetitions make more than 256 MiB

.macro move to:req
mov %rax, \to
.endm
  move $1
#! 4:3: invalid operands for instruction 'mov', in the expansion 'mov %rax, $1'

.macro open
nop
#! 1:1: '.endm' is missing

nop
.if 1
nop
#! 2:1: '.if' without '.endif'

.cfi_startproc
ret
#! 1:1: '.cfi_startproc' without '.cfi_endproc'

# 40 "other.S"
nop
.error "too old"
#! 41:1: too old

.include "missing.inc"
#! 1:1: cannot find the file 'missing.inc'

.altmacro
#! 1:1: unsupported directive '.altmacro'
