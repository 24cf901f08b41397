# Every rule that `.cfi` directives can state.
	.text
first:	.cfi_startproc
	.cfi_personality 0x9b, routine
	.cfi_lsda 0x1b, data
	push %rbp
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %rbp, 0
	mov %rsp, %rbp
	.cfi_def_cfa_register rbp
	test %edi, %edi
	jz 1f
	.cfi_remember_state
	leave
	.cfi_def_cfa 7, 8
	.cfi_restore %rbp
	ret
1:	.cfi_restore_state
	.rept 100
	add $1, %eax
	.endr
	.cfi_register %rbx, %r11
	.cfi_offset %r12, 16
	.cfi_val_offset %r13, -16
	cld
	.cfi_same_value %rbx
	.cfi_undefined %rip
	.cfi_escape 0x0f, 0x02, 0x77, 0x08
	ret
	.cfi_endproc

second:	.cfi_startproc simple
	.cfi_signal_frame
	.cfi_return_column %rdi
	syscall
	.cfi_def_cfa %rsp, 0
	ret
	.cfi_endproc

	.section .rodata
data:	.byte 0xff
