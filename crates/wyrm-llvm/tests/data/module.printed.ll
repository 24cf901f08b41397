source_filename = "m\C3\B6dule \22.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
module asm ".globl mark"
module asm "mark: nop"

%"packed one" = type <{ i8, [2 x %pair] }>
%pair = type { i8, i64 }
%opaque = type opaque
$group = comdat any
$kept = comdat nodeduplicate
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @first, ptr @kept }]
@llvm.used = appending global [1 x ptr] [ptr @nested], section "llvm.metadata"
@0 = private unnamed_addr constant [4 x i8] c"a\22\5C\00"
@numbers = global { i1, i24, i128, i200 } { i1 true, i24 -2, i128 -3, i200 u0x00000000000000FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFC }
@floats = constant { half, bfloat, float, float, double, x86_fp80, fp128 } { half 0xH3E00, bfloat 0xR3F80, float 0.10000000149011612, float 0x7FF4000000000000, double -0.0, x86_fp80 0xK3FFDAAAAAAAAAAAAAAAB, fp128 0xL00000000000000013FFF000000000000 }
@vectors = global { <3 x i16>, <10 x i1>, <2 x ptr>, <2 x float> } { <3 x i16> <i16 1, i16 0, i16 3>, <10 x i1> splat (i1 true), <2 x ptr> <ptr @0, ptr null>, <2 x float> splat (float 2.0) }
@nested = internal global %"packed one" <{ i8 1, [2 x %pair] [%pair zeroinitializer, %pair { i8 2, i64 3 }] }>, section ".data.nested", align 32
@pointers = global [4 x ptr] [ptr getelementptr (i8, ptr @nested, i64 25), ptr inttoptr (i64 16 to ptr), ptr @first, ptr blockaddress(@jumps, %label2)]
@relative = constant [2 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @0 to i64), i64 ptrtoint (ptr @relative to i64)) to i32), i32 0]
@"odd name" = weak_odr hidden global i16 7, comdat($group)
@kept = linkonce_odr protected local_unnamed_addr global [3 x i32] [i32 1, i32 2, i32 3], comdat($kept)
@tentative = common global [1000 x double] zeroinitializer
@local = thread_local(initialexec) global i8 0
@elsewhere = external dso_local addrspace(256) global %opaque
@maybe = extern_weak global i32
@middle = alias i32, getelementptr (i8, ptr @kept, i64 4)
@second = weak alias void (), ptr @first
@chosen = ifunc void (), ptr @resolver

define internal void @first() #0 section ".text.first" align 16 {
  ret void
}

define ptr @resolver() #1 {
  ret ptr @first
}

define void @jumps(ptr %0) {
  indirectbr ptr %0, [label %label1, label %label2]

label1:
  indirectbr ptr blockaddress(@jumps, %label1), [label %label1]

label2:
  unreachable
}

declare fastcc void @result(ptr noalias writable dead_on_unwind sret(%pair) align 8)

declare noundef zeroext range(i8 0, 10) i8 @attributes(ptr byval([3 x i64]), ptr nonnull captures(none) readonly dereferenceable(4), ptr readnone dereferenceable_or_null(8), i16 signext inreg, ptr writeonly, ...) #2

attributes #0 = { cold noinline nounwind optnone uwtable(sync) "frame-pointer"="all" "key" }
attributes #1 = { memory(read, argmem: none, errnomem: write) }
attributes #2 = { nofree allocsize(3) alignstack=32 }
!llvm.module.flags = !{!0}
!named = !{!1}
!0 = !{i32 8, !"PIC Level", i32 2}
!1 = distinct !{!1, null, ptr @numbers, float 2.5}
