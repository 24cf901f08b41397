; Each way for a function to be needed, and one function that is not.
$group = comdat any

@table = internal constant ptr @in_table
@dead_table = internal constant ptr @dead
@llvm.compiler.used = appending global [1 x ptr] [ptr @used], section "llvm.metadata"

define ptr @root() {
  call void @called()
  ret ptr @table
}

define linkonce_odr void @called() comdat($group) {
  ret void
}

define internal void @in_table() {
  ret void
}

define linkonce_odr void @same_comdat() comdat($group) {
  ret void
}

define internal void @used() {
  ret void
}

define internal void @dead() {
  call void @llvm.objc.release(ptr @dead_table)
  ret void
}
