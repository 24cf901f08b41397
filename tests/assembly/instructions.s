rep; nop # pause
LOCK cmpxchg %ecx, (%rdi) /* ; */
#= f3 90 f0 0f b1 0f

1: dec %ecx
jnz 1b; jmp 1f; nop; 1: jmp .+2
#= ff c9 75 fc eb 01 90 eb 00

andl $0xfffffff0, %eax; sal %al; andb $~0x80, %al
#= 83 e0 f0 d0 e0 24 7f

movb %ah, (1 << 2) + 2 * 2(%rbx); mov (,%rcx,4), %eax; lea 0xd76aa478(%eax,%r10d), %eax
#= 88 63 08 8b 04 8d 00 00 00 00 67 42 8d 84 10 78 a4 6a d7

cmpltps %xmm1, %xmm0; vcmpge_oqpd %ymm1, %ymm2, %ymm3; pclmulhqlqdq %xmm1, %xmm2; imul $3, %ecx
#= 0f c2 c1 01 c5 ed c2 d9 1d 66 0f 3a 44 d1 01 6b c9 03

fsubp; fsub %st, %st(1); fdivrp %st, %st(2); fucom; fnstsw; fildq (%rax)
#= de e1 dc e1 de fa dd e1 df e0 df 28

rep stosq %rax, %es:(%rdi); movsb (%rsi), (%rdi); lods (%rsi), %eax; inb (%dx), %al
#= f3 48 ab a4 ad ec

movzb (%rdi), %eax; movsbq %al, %rbx; movzx %ax, %ecx; movslq %eax, %rax; setneb %al
#= 0f b6 07 48 0f be d8 0f b7 c8 48 63 c0 0f 95 c0

xchg %ax, %ax; xchg %eax, %eax; xchg %rcx, %rax; int $3; nopw %cs:0x100(%rax,%rax,1)
#= 66 90 87 c0 48 91 cc 2e 66 0f 1f 84 00 00 01 00 00

cvtsi2sd (%rax), %xmm0; push (%rax); call *%fs:8; notrack jmp *%rax; movd %rax, %xmm1
#= f2 0f 2a 00 ff 30 64 ff 14 25 08 00 00 00 3e ff e0 66 48 0f 6e c8

vpgatherdd %ymm2, (%rax,%ymm4,4), %ymm0; paddw (%rax), %mm1; movq %mm0, %rax; mov %cr3, %rax
#= c4 e2 6d 90 04 a0 0f fd 08 48 0f 7e c0 0f 20 d8

mov $(2f - 1f) * 2, %al
1: jmp 2f
2: lea 1b(%rip), %rax
#= b0 04 eb 00 48 8d 05 f7 ff ff ff

.set count, %rcx
mov (count,count,2), count
#= 48 8b 0c 49

.intel_syntax noprefix
mov eax, DWORD PTR fs:[rax + 4*rcx - 8 + 2]; mov rax, [rbx][rcx*8]; lea rdx, 8[rsp]; add al, [rax + rsp]
#= 64 8b 44 88 fa 48 8b 04 cb 48 8d 54 24 08 02 04 04

.intel_syntax noprefix
.set SIZE, 16
table: movaps xmm0, xmmword ptr [table + rip + 2*SIZE]; mov eax, SIZE; mov ecx, [SIZE]; jmp short table
#= 0f 28 05 19 00 00 00 b8 10 00 00 00 8b 0c 25 10 00 00 00 eb eb

.intel_syntax noprefix
call qword ptr [rax]; jmp rax; movsxd rax, ecx; movzx eax, byte ptr [rdi]; rep movsd; stos byte ptr [rdi], al
fsubp st(1), st; fld tbyte ptr [rsp]; pushfq; movsd xmm0, xmm1
.att_syntax
push %rax
#= ff 10 ff e0 48 63 c1 0f b6 07 f3 a5 aa de e9 db 2c 24 9c f2 0f 10 c1 50

mov %ds:(%rax), %eax; mov %ds:(%rbp), %eax; mov %ss:(%rax), %eax; mov %ss:(%rsp), %eax
#= 8b 00 3e 8b 45 00 36 8b 00 8b 04 24
