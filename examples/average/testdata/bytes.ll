; llopt: -passes=average,dce

define i32 @bytes(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %both = and i32 %x, %y
  %either = xor i32 %y, %x
  %half = lshr i32 %either, 1
  %r = add i32 %half, %both
  ret i32 %r
}

; stays: the sum of two whole words can wrap.
define i32 @words(i32 %x, i32 %y) {
  %both = and i32 %x, %y
  %either = xor i32 %x, %y
  %half = lshr i32 %either, 1
  %r = add i32 %both, %half
  ret i32 %r
}
