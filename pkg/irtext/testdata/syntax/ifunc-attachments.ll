@chosen = ifunc void (), ptr @resolver, partition "p", !note !0
@plain = ifunc void (), ptr @resolver, !note !0

define ptr @resolver() {
  ret ptr null
}

!0 = !{}
