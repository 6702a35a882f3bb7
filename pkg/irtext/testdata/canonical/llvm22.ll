; ModuleID = '<stdin>'
source_filename = "tour.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm ".globl marker"

%pair = type { i32, ptr }
%"odd name" = type <{ i8, [2 x half] }>
%hidden = type opaque

$group = comdat any

@text = private unnamed_addr constant [6 x i8] c"a\22\\\0A\FF\00", align 1
@local = internal thread_local(initialexec) addrspace(3) global %pair { i32 -1, ptr @text }, section "s", align 8
@odd = linkonce_odr hidden global %"odd name" <{ i8 1, [2 x half] [half 0xH3C00, half 0xH7E55] }>, comdat($group)
@outside = external global %hidden
@floats = constant { bfloat, float, double, x86_fp80, fp128, ppc_fp128 } { bfloat 0xR3F80, float 0x7FF80ABC00000000, double -0.000000e+00, x86_fp80 0xK3FFDAAAAAAAAAAAAAAAB, fp128 0xL55555555555555553FFD555555555555, ppc_fp128 0xM3FF00000000000000000000000000000 }
@wide = global i128 -170141183460469231731687303715884105728
@inside = global ptr getelementptr inbounds nuw (i8, ptr @text, i64 2)
@distance = global i64 sub (i64 ptrtoint (ptr @wide to i64), i64 ptrtoint (ptr @text to i64))
@label = global ptr blockaddress(@flow, %far)

@other = alias i128, ptr @wide

@chosen = ifunc void (), ptr @resolver

define internal fastcc ptr @resolver() {
  ret ptr null
}

; Function Attrs: nounwind memory(read, argmem: readwrite) uwtable(sync)
define range(i32 0, 9) i32 @arithmetic(i32 noundef signext %x, i64 %w, <4 x i8> %v, float nofpclass(nan) %f, <vscale x 2 x i1> %p) #0 {
  %1 = add nuw nsw i32 %x, 1
  %2 = or disjoint i32 %1, 8
  %3 = udiv exact i32 %2, 3
  %4 = zext nneg i32 %3 to i64
  %5 = trunc nuw nsw i64 %w to i1
  %6 = icmp samesign ult i64 %4, %w
  %7 = fmul reassoc nsz float %f, 1.500000e+03
  %8 = fneg fast float %7
  %9 = fcmp nnan une float %8, 0x3FD5555560000000
  %10 = select ninf i1 %9, float %f, float poison
  %11 = freeze float %10
  %12 = shufflevector <4 x i8> %v, <4 x i8> splat (i8 7), <2 x i32> <i32 poison, i32 5>
  %13 = insertelement <2 x i8> %12, i8 undef, i64 0
  %14 = extractelement <vscale x 2 x i1> %p, i32 0
  %15 = insertvalue %pair zeroinitializer, i32 %x, 0
  %16 = extractvalue %pair %15, 0
  %17 = fptrunc contract float %11 to bfloat
  ret i32 %16
}

define void @memory(ptr noalias captures(none) dereferenceable(16) %p, ptr byval(%pair) align 8 %q, target("spirv.Image", void, 1, 0) %image, ...) {
entry:
  %slot = alloca i32, i64 4, align 16
  %field = getelementptr nusw %pair, ptr %q, i64 0, i32 1
  %a = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4, !range !3
  store atomic i32 %a, ptr %slot release, align 4
  %b = cmpxchg weak ptr %p, i32 0, i32 %a acq_rel monotonic, align 8
  %c = atomicrmw uinc_wrap ptr %p, i32 1 seq_cst, align 4
  fence syncscope("singlethread") seq_cst
  %d = va_arg ptr %field, double
  %e = addrspacecast ptr %p to ptr addrspace(1)
  %f = ptrtoaddr ptr %p to i64
  %g = call i32 asm sideeffect "nop", "=r,r"(i32 %a)
  %h = tail call i32 (ptr, ...) @variadic(ptr nonnull @text, double %d) #1 [ "deopt"(i32 1) ]
  ret void
}

declare i32 @variadic(ptr, ...)

declare i32 @personality(...)

define i32 @flow(i32 %x, ptr %to) personality ptr @personality !dbg !4 {
entry:
    #dbg_value(i32 %x, !7, !DIExpression(DW_OP_plus_uconst, 1, DW_OP_stack_value), !9)
  switch i32 %x, label %call [
    i32 0, label %jump
    i32 1, label %jump
  ], !dbg !9

jump:                                             ; preds = %entry, %entry
  indirectbr ptr %to, [label %far, label %call]

call:                                             ; preds = %jump, %entry
  %r = invoke i32 %to(i32 %x)
          to label %far unwind label %"land here"

"land here":                                      ; preds = %call
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr null
  resume { ptr, i32 } %caught

far:                                              ; preds = %call, %jump
  %v = phi i32 [ %r, %call ], [ 0, %jump ]
  callbr void asm "", "!i"()
          to label %done [label %never]

done:                                             ; preds = %far
  ret i32 %v

never:                                            ; preds = %far
  unreachable
}

define void @funclets() personality ptr @personality {
entry:
  invoke void @chosen()
          to label %done unwind label %dispatch

dispatch:                                         ; preds = %entry
  %switch = catchswitch within none [label %handler] unwind label %cleanup

handler:                                          ; preds = %dispatch
  %pad = catchpad within %switch [ptr null, i32 64]
  catchret from %pad to label %done

cleanup:                                          ; preds = %dispatch
  %last = cleanuppad within none []
  cleanupret from %last unwind to caller

done:                                             ; preds = %handler, %entry
  ret void
}

attributes #0 = { nounwind memory(read, argmem: readwrite) uwtable(sync) "key"="value" }
attributes #1 = { cold }

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug)
!2 = !DIFile(filename: "tour.c", directory: ".")
!3 = !{i32 0, i32 10}
!4 = distinct !DISubprogram(name: "flow", scope: null, file: !2, line: 1, type: !5, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !1)
!5 = !DISubroutineType(types: !6)
!6 = !{}
!7 = !DILocalVariable(name: "x", arg: 1, scope: !4, type: !8)
!8 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!9 = !DILocation(line: 2, column: 3, scope: !4)
