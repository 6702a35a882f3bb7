; ModuleID = '<stdin>'
source_filename = "tour.cl"
target triple = "spir64"

%node = type { %node addrspace(1)*, [3 x float] }

@table = internal addrspace(2) constant [2 x i16] [i16 1, i16 -1], align 2
@first = addrspace(1) global i8 addrspace(2)* bitcast (i16 addrspace(2)* getelementptr inbounds ([2 x i16], [2 x i16] addrspace(2)* @table, i64 0, i64 1) to i8 addrspace(2)*)

declare i32 @printf(i8 addrspace(2)* nocapture readonly, ...)

; Function Attrs: nofree nosync nounwind readnone speculatable willreturn
declare void @llvm.dbg.value(metadata, metadata, metadata) #0

; Function Attrs: convergent nounwind
define spir_kernel void @walk(%node addrspace(1)* noalias %head, void (i32)* %visit, <2 x float> %v) #1 !dbg !3 {
entry:
  %slot = alloca %node, align 8
  br label %loop

loop:                                             ; preds = %loop, %entry
  %at = phi %node addrspace(1)* [ %head, %entry ], [ %next, %loop ]
  %n = phi i32 [ 0, %entry ], [ %0, %loop ]
  call void @llvm.dbg.value(metadata i32 %n, metadata !6, metadata !DIExpression()), !dbg !8
  %link = getelementptr inbounds %node, %node addrspace(1)* %at, i64 0, i32 0
  %next = load volatile %node addrspace(1)*, %node addrspace(1)* addrspace(1)* %link, align 8
  %0 = add nsw i32 %n, 1
  call void %visit(i32 signext %0)
  %more = icmp ne %node addrspace(1)* %next, null
  br i1 %more, label %loop, label %done, !llvm.loop !9

done:                                             ; preds = %loop
  %w = fadd fast <2 x float> %v, <float 1.000000e+00, float 0x3FD5555560000000>
  %x = extractelement <2 x float> %w, i32 1
  %generic = addrspacecast %node* %slot to float addrspace(4)*
  store float %x, float addrspace(4)* %generic, align 4
  %printed = call i32 (i8 addrspace(2)*, ...) @printf(i8 addrspace(2)* null, i32 %n)
  ret void
}

attributes #0 = { nofree nosync nounwind readnone speculatable willreturn }
attributes #1 = { convergent nounwind "uniform-work-group-size"="true" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug)
!1 = !DIFile(filename: "tour.cl", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "walk", scope: null, file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !5)
!5 = !{}
!6 = !DILocalVariable(name: "n", scope: !3, type: !7)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = !DILocation(line: 2, column: 3, scope: !3)
!9 = distinct !{!9}
