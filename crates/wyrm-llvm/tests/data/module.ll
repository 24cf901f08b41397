; Everything that can stand outside a function body.
source_filename = "m\C3\B6dule \22.c"
target triple = "x86_64-pc-linux-gnu"
module asm ".globl mark"
module asm "mark: nop"

%pair = type { i8, i64 }
%"packed one" = type <{ i8, [2 x %pair] }>
%opaque = type opaque

$group = comdat any
$kept = comdat nodeduplicate

@0 = private unnamed_addr constant [4 x i8] c"a\22\5C\00"
@numbers = global { i1, i24, i128, i200 } { i1 true, i24 -2, i128 -3, i200 -4 }
@floats = constant { half, bfloat, float, float, double, x86_fp80, fp128 } { half 1.5, bfloat 0xR3F80, float 0x3FB99999A0000000, float 0x7FF4000000000000, double -0.0, x86_fp80 0xK3FFDAAAAAAAAAAAAAAAB, fp128 0xL00000000000000013FFF000000000000 }
@vectors = global { <3 x i16>, <10 x i1>, <2 x ptr>, <2 x float> } { <3 x i16> <i16 1, i16 undef, i16 3>, <10 x i1> splat (i1 true), <2 x ptr> <ptr @0, ptr null>, <2 x float> splat (float 2.0) }
@nested = internal global %"packed one" <{ i8 1, [2 x %pair] [%pair zeroinitializer, %pair { i8 2, i64 3 }] }>, section ".data.nested", align 32
@pointers = global [4 x ptr] [ptr getelementptr (%"packed one", ptr @nested, i64 0, i32 1, i64 1, i32 1), ptr inttoptr (i64 16 to ptr), ptr @first, ptr blockaddress(@jumps, %far)]
@relative = constant [2 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @0 to i64), i64 ptrtoint (ptr @relative to i64)) to i32), i32 0]
@"odd name" = weak_odr hidden global i16 7, comdat($group)
@kept = linkonce_odr protected local_unnamed_addr global [3 x i32] [i32 1, i32 2, i32 3], comdat
@tentative = common global [1000 x double] zeroinitializer
@local = thread_local(initialexec) global i8 poison
@elsewhere = external dso_local addrspace(256) global %opaque
@maybe = extern_weak global i32
@llvm.used = appending global [1 x ptr] [ptr @nested], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @first, ptr @kept }]

@middle = alias i32, getelementptr (i32, ptr @kept, i64 1)
@second = weak alias void (), ptr @first
@chosen = ifunc void (), ptr @resolver

define internal void @first() cold noinline nounwind optnone uwtable(sync) "frame-pointer"="all" "key" section ".text.first" align 16 {
  ret void
}

define ptr @resolver() memory(read, argmem: none, errnomem: write) {
  ret ptr @first
}

define void @jumps(ptr %to) {
  indirectbr ptr %to, [label %near, label %far]
near:
  indirectbr ptr blockaddress(@jumps, %near), [label %near]
far:
  unreachable
}

declare fastcc void @result(ptr dead_on_unwind noalias writable sret(%pair) align 8)
declare noundef zeroext range(i8 0, 10) i8 @attributes(ptr byval([3 x i64]), ptr nonnull readonly captures(none) dereferenceable(4), ptr readnone captures(address) dereferenceable_or_null(8), i16 inreg signext, ptr initializes((0, 4)) writeonly, ...) allocsize(3) alignstack(32) nofree

!llvm.module.flags = !{!0}
!named = !{!1}

!0 = !{i32 8, !"PIC Level", i32 2}
!1 = distinct !{!1, null, ptr @numbers, float 2.5}
