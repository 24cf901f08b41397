; test: default<O2>

@never_written = internal global i32 7
@written = internal global i32 7
@unused = internal global i32 7 ; check-not: @unused

define internal i32 @scaled(i32 %a, i32 %by) noinline {
  %r = mul i32 %a, %by ; check: mul i32 %0, 7
  ret i32 %r
}

define i32 @reads(i32 %a) {
  %x = call i32 @scaled(i32 %a, i32 7)
  %y = load i32, ptr @never_written ; check-not: @never_written
  %z = load i32, ptr @written ; check: @written
  %sum = add i32 %x, %y
  %r = add i32 %sum, %z
  ret i32 %r
}
; run: @reads(2) == 28

define i32 @pure_call_is_dropped(i32 %a) {
  call i32 @scaled(i32 %a, i32 7) ; check-not: call
  store i32 %a, ptr @written
  ret i32 0
}

define i32 @left_alone() noinline optnone {
  %r = add i32 1, 2 ; check: add
  ret i32 %r
}

@buffer = global i32 0

define internal void @writes_its_argument(ptr %p) noinline memory(argmem: write) {
  store i32 1, ptr %p
  ret void
}

define i32 @address_is_not_propagated() {
  store i32 0, ptr @buffer
  call void @writes_its_argument(ptr @buffer)
  %r = load i32, ptr @buffer
  ret i32 %r
}
; run: @address_is_not_propagated() == 1

; A function that only touches its argument cannot take the address in its place.
define internal void @set(ptr %p) noinline memory(argmem: write) {
  store i32 1, ptr %p
  ret void
}
define i32 @fixed_address() {
  store i32 0, ptr inttoptr (i64 4096 to ptr)
  call void @set(ptr inttoptr (i64 4096 to ptr))
  %v = load i32, ptr inttoptr (i64 4096 to ptr) ; check: load i32
  ret i32 %v
}
