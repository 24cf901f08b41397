; test: x86-64

module asm ".text"
module asm ".globl doubled; .type doubled, @function"
module asm "doubled: lea (%rdi,%rdi), %eax; ret"
module asm ".size doubled, .-doubled"
module asm "seven: mov $7, %eax; ret"

declare i32 @doubled(i32)
declare i32 @seven()
@counter = global [2 x i32] [i32 5, i32 6]

; run: @top_level(4) == 15
define i32 @top_level(i32 %x) {
  %a = call i32 @doubled(i32 %x)
  %b = call i32 @seven()
  %r = add i32 %a, %b
  ret i32 %r
}

; run: @tied(1, 2, 10, 20) == 20
; run: @tied(2, 1, 10, 20) == 10
define i32 @tied(i32 %a, i32 %b, i32 %kept, i32 %other) {
  %r = call i32 asm "cmp $1, $2\0Acmova $3, $0", "=r,r,r,r,0,~{flags}"(i32 %a, i32 %b, i32 %other, i32 %kept)
  ret i32 %r
}

; run: @tied_keeps_its_input(3, 4) == 10
define i32 @tied_keeps_its_input(i32 %a, i32 %b) {
  %s = call i32 asm "add $2, $0", "=r,0,imr"(i32 %a, i32 %b)
  %r = add i32 %s, %a
  ret i32 %r
}

; run: @early_clobber(5, 7) == 12
define i64 @early_clobber(i64 %a, i64 %b) {
  %r = call i64 asm "xor $0, $0; add $1, $0; add $2, $0", "=&r,r,r"(i64 %a, i64 %b)
  ret i64 %r
}

; run: @early_and_tied(5) == 15
define i64 @early_and_tied(i64 %a) {
  %r = call i64 asm "add $0, $0; add $1, $0", "=&r,r,0"(i64 %a, i64 %a)
  ret i64 %r
}

; run: @fixed_registers(-1, 3) == 2
define i64 @fixed_registers(i64 %a, i64 %b) {
  %p = call { i64, i64 } asm "mulq $3", "={ax},={dx},%0,rm"(i64 %a, i64 %b)
  %high = extractvalue { i64, i64 } %p, 1
  ret i64 %high
}

; run: @clobbers(3, 4) == 14
define i64 @clobbers(i64 %a, i64 %b) {
  ; check: pushq %rbx
  %s = call i64 asm "xor %edi, %edi; xor %esi, %esi; xor %ebx, %ebx; lea ($1,$2), $0", "=r,r,r,~{rdi},~{esi},~{bx},~{memory}"(i64 %a, i64 %b)
  %t = add i64 %s, %a
  %r = add i64 %t, %b
  ret i64 %r
}

; run: @modifiers(4660) == 13330
define i32 @modifiers(i32 %x) {
  %r = call i32 asm "xchgb ${0:h}, ${0:b}; movzwl ${0:w}, ${0:k}", "=Q,0"(i32 %x)
  ret i32 %r
}

; run: @memory(10) == 31
define i32 @memory(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  call void asm sideeffect "lock; addl $1, $0", "=*m,ir,*m"(ptr elementtype(i32) %slot, i32 15, ptr elementtype(i32) %slot)
  %six = call i32 asm "movl 4+$1, $0", "=r,*m"(ptr elementtype(i32) @counter)
  %sum = load i32, ptr %slot
  %r = add i32 %sum, %six
  ret i32 %r
}

; run: @symbols() == 9
define i32 @symbols() {
  %r = call i32 asm "movl ${1:c}+4(%rip), $0; addl counter(%rip), $0; add $$${2:n}, $0", "=r,i,n"(ptr @counter, i32 2)
  ret i32 %r
}

; run: @flag_output(-1, 1) == 1
; run: @flag_output(1, 1) == 0
define i8 @flag_output(i32 %a, i32 %b) {
  %p = call { i32, i8 } asm "add $3, $0", "=r,={@ccc},0,r"(i32 %a, i32 %b)
  %carry = extractvalue { i32, i8 } %p, 1
  ret i8 %carry
}

; run: @labels(3) == 12
define i32 @labels(i32 %n) {
  %a = call i32 @count(i32 %n)
  %b = call i32 @count(i32 %a)
  ret i32 %b
}

define internal i32 @count(i32 %n) alwaysinline {
  %p = call { i32, i32 } asm "xor $0, $0\0Aagain${:uid}: add $$2, $0; dec $1; jz 1f; jmp again${:uid}\0A1: $(nop$|bad$)", "=&r,=r,1"(i32 %n)
  %r = extractvalue { i32, i32 } %p, 0
  ret i32 %r
}

; run: @goto(0, 5) == 105
; run: @goto(1, 5) == 7
define i32 @goto(i32 %x, i32 %y) {
entry:
  %out = callbr i32 asm "mov $2, $0; test $1, $1; jz ${3:l}; inc $0", "=&r,r,r,!i"(i32 %x, i32 %y) to label %on [label %away]
on:
  %next = add i32 %out, 1
  br label %done
away:
  %far = add i32 %out, 100
  br label %done
done:
  %r = phi i32 [ %next, %on ], [ %far, %away ]
  ret i32 %r
}

; run: @goto_shared(0, 5) == 5
; run: @goto_shared(1, 5) == 2
define i32 @goto_shared(i32 %x, i32 %y) {
entry:
  callbr void asm "test $0, $0; jz ${1:l}", "r,!i"(i32 %x) to label %on [label %done]
on:
  br label %done
done:
  %r = phi i32 [ 2, %on ], [ %y, %entry ]
  ret i32 %r
}

; run: @sse(49) == 7
define i32 @sse(i32 %n) {
  %x = sitofp i32 %n to double
  %root = call double asm "sqrtsd $1, $0", "=x,x"(double %x)
  %r = fptosi double %root to i32
  ret i32 %r
}

; Going round more than eight times would overflow the stack if anything were left on it.
; run: @x87(17, 5) == 140
define i64 @x87(i64 %a, i64 %b) {
entry:
  %x = sitofp i64 %a to x86_fp80
  %y = sitofp i64 %b to double
  br label %loop
loop:
  %sum = phi i64 [ 0, %entry ], [ %next, %loop ]
  %round = phi i32 [ 0, %entry ], [ %rounds, %loop ]
  %rest = call x86_fp80 asm sideeffect "fprem", "={st},0,{st(1)}"(x86_fp80 %x, double %y)
  %both = call x86_fp80 asm sideeffect "faddp", "={st},0,{st(1)},~{st(1)}"(x86_fp80 %rest, double %y)
  %slot = alloca i64
  call void asm sideeffect "fistpll $0", "=*m,{st},~{st}"(ptr elementtype(i64) %slot, x86_fp80 %both)
  %seven = load i64, ptr %slot
  %next = add i64 %sum, %seven
  %rounds = add i32 %round, 1
  %more = icmp ult i32 %rounds, 20
  br i1 %more, label %loop, label %done
done:
  ret i64 %next
}

; run: @system_call() == -9
define i64 @system_call() {
  %close = call i64 asm sideeffect "syscall", "={ax},{ax},{di},{r10},~{rcx},~{r11},~{memory}"(i64 3, i64 -1, i64 0)
  ret i64 %close
}

; This is how clang spells `"+g"(x)`.
; run: @through_a_register(6) == 7
define i64 @through_a_register(i64 %x) {
  %slot = alloca i64
  call void asm sideeffect "incq $0", "=*imr,0"(ptr elementtype(i64) %slot, i64 %x)
  %r = load i64, ptr %slot
  ret i64 %r
}

; run: @other_class(3) == -3
define i64 @other_class(i64 %n) {
  %x = sitofp i64 %n to double
  %negated = call double asm "btc $$63, $0", "=r,0"(double %x)
  %y = fptosi double %negated to i64
  %r = call i64 asm "movq $1, $0", "=r,x"(i64 %y)
  ret i64 %r
}

; run: @too_large_for_an_immediate(1) == 0x1_0000_0001
define i64 @too_large_for_an_immediate(i64 %x) {
  %r = call i64 asm "add $1, $0", "=r,re,0"(i64 4294967296, i64 %x)
  ret i64 %r
}

; run: @anywhere_on_the_x87_stack(7, 2) == 5
define i32 @anywhere_on_the_x87_stack(i32 %a, i32 %b) {
  %x = sitofp i32 %a to float
  %y = sitofp i32 %b to float
  %difference = call float asm "fsub $1, $0", "={st},f,0"(float %y, float %x)
  %r = fptosi float %difference to i32
  ret i32 %r
}

; run: @same_register_twice(4) == 12
define i32 @same_register_twice(i32 %x) {
  %r = call i32 asm "add $0, $0; add $2, $0", "=&{ax},{ax},r"(i32 %x, i32 %x)
  ret i32 %r
}

; run: @clobbered_input(5) == 5
define i64 @clobbered_input(i64 %x) {
  call void asm sideeffect "xor %edi, %edi", "{rdi},~{rdi}"(i64 %x)
  ret i64 %x
}

; run: @clobbered_frame_pointer() == 1
define i1 @clobbered_frame_pointer() "frame-pointer"="all" {
  call void asm sideeffect "xor %ebp, %ebp", "~{rbp}"()
  %caller = call ptr @llvm.returnaddress(i32 0)
  %r = icmp ne ptr %caller, null
  ret i1 %r
}

; run: @input_in_the_frame_pointer() == 1
define i1 @input_in_the_frame_pointer() "frame-pointer"="all" {
  call void asm sideeffect "", "{rbp}"(i64 0)
  %caller = call ptr @llvm.returnaddress(i32 0)
  %r = icmp ne ptr %caller, null
  ret i1 %r
}

; run: @lowest_bit() == 1
define i32 @lowest_bit() {
  %bit = call i1 asm "mov $$255, %al", "={ax}"()
  %r = zext i1 %bit to i32
  ret i32 %r
}
