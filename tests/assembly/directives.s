nop; .p2align 2; .balign 64,,3; .byte ';', -1, 'a, '\n; .balign 4, 0xcc; nop; nop; .balignw 4, 0x1234
#= 90 0f 1f 00 3b ff 61 0a 90 90 34 12

.La: .asciz "#\n\101", "/*" "x"; .short . - .La; .string16 "a"
#= 23 0a 41 00 2f 2a 78 00 08 00 61 00 00 00

.byte 1 + 2 * 3, 1 | 2 + 4, -7 / 2, 7 % 4, 1 < 2, 2 == 3, !0, ~0, 1 && 2, 0b101, 017, 0x10 >> 2
#= 07 07 fd 03 ff 00 01 ff 01 05 0f 04

.float 1.5, -0.1; .double 1e100, inf; .octa 0x0102030405060708090a0b0c0d0e0f10
#= 00 00 c0 3f cd cc cc bd 7d c3 94 25 ad 49 b2 54 00 00 00 00 00 00 f0 7f 10 0f 0e 0d 0c 0b 0a 09 08 07 06 05 04 03 02 01

.uleb128 300, 2f - 1f; .sleb128 -65, 1f - 2f
1: jmp 2f; .subsection 1; .byte 7; .previous; nop; 2:
#= ac 02 03 bf 7f 7d eb 01 90 07

.fill 2, 2, 0x1234; .skip 2f - 1f, 7; .org 8, 1; . = . + 1
1: jmp 2f; 2:
#= 34 12 34 12 07 07 01 01 00 eb 00

.set i, 0
.rept 3; .byte i, later; .set i, i + 1; .endr
later = 9
#= 00 09 01 09 02 09

.macro pair first, second=5, rest:vararg
.byte \first, \second
.ifnb \rest; pair \rest; .endif
.endm
pair 1; PAIR 1 2; pair second=3, first=4; pair 1 + 1, (2 + 2), 6, 7
#= 01 05 01 02 04 03 02 04 06 07

.macro outer name
.macro \name\()_inner
.byte \@
.exitm
.byte 0xff
.endm
.endm
outer a; a_inner; a_inner; .purgem a_inner; outer a
#= 00 00

.irp reg, rax, rbx; push %\reg; .endr
.irpc digit, 123; .byte \digit; .endr
#= 50 53 01 02 03

.if 0; .if 1; .byte 1; .endif; .elseif 2 > 1; .byte 2; .else; .byte 3; .endif
.ifdef missing; .byte 4; .endif; here: .ifdef here; .byte 5; .endif
.ifc %rax, %rax; .byte 6; .endif; .ifnes "a", "a"; .else; .byte 7; .endif
#= 02 05 06 07

.byte 1; .pushsection .data; .byte 2; .section .rodata; .byte 3; .popsection; .byte 4
.text 2; .byte 5; .text 1; .byte 6; .text; .byte 7
.end
.byte 8
#= 01 04 07 06 05
