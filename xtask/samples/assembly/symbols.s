# Sections, symbols and relocations of every kind.
	.file "symbols.s"
	.text
	.globl exported, declared_only
	.hidden exported
	.type exported, @function
exported:
	call external
	call local
	call versioned_reference
	call maybe
	jmp replaceable
	mov external@GOTPCREL(%rip), %rax
	call *external@GOTPCREL(%rip)
	movq thread@gottpoff(%rip), %rax
	mov %fs:own_thread@tpoff, %eax
	lea .Lgreeting+1(%rip), %rdi
	cmpl $1, counter(%rip)
	mov $counter, %eax
	mov table(,%rax,8), %rax
	movabs $table@GOTOFF, %rax
	mov $later, %ecx
	.size exported, . - exported
local:	ret
	.weak replaceable
replaceable:
	ret
	.protected chosen
	.globl chosen
	.type chosen, %gnu_indirect_function
	.set chosen, local
	.globl alias
	alias = exported
	.weakref maybe, optional
	.symver exported, exported@@NEW
	.symver local, local@OLD
	.symver versioned_reference, memcpy@GLIBC_2.2.5
	.globl number
	.set number, later + 1
	.equ later, 1 << 12

	.section .text.shared, "axG", @progbits, shared, comdat
	.weak shared
shared:	jmp local

	.section .rodata.str1.1, "aMS", @progbits, 1
.Lgreeting:
	.asciz "hello"
	.section .tbss, "awT", @nobits
own_thread:
	.zero 4
	.section "odd name", "aw", @progbits
	.quad external + 8, local
	.long external - .
	.section .init_array.101, "aw"
	.p2align 3
	.quad local
	.section .kept, "aR", @progbits
	.byte 1
	.section .companion, "ao", @progbits, local
	.byte 2
	.long .data + 4

	.data
	.balign 16
table:	.quad exported, .Lgreeting
	.size table, 16
	.type table, STT_OBJECT
	.comm shared_buffer, 100, 32
	.local counter
	.comm counter, 4, 4
	.lcomm scratch, 10
	.ident "by hand"
