package syntax

import (
	"strconv"

	"github.com/llir/llvm/ir/enum"
)

// newerAtomicOps are the atomicrmw operations that follow llir's last.
var newerAtomicOps = []string{"fmax", "fmin", "fmaximum", "fminimum", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat"}

// LastAtomicOp is the highest operation that AtomicOpName knows.
const LastAtomicOp = enum.AtomicOpXor + 8

// AtomicOpName returns the keyword of an atomicrmw operation.
func AtomicOpName(operation enum.AtomicOp) string {
	if operation > enum.AtomicOpXor {
		return newerAtomicOps[operation-enum.AtomicOpXor-1]
	}
	return operation.String()
}

// LastCallingConv is the highest calling convention that has a keyword.
const LastCallingConv enum.CallingConv = 127

// newerCallingConvs holds the conventions that llir has no keyword for, by LLVM's numbers.
var newerCallingConvs = map[enum.CallingConv]string{
	21: "preserve_nonecc", 102: "aarch64_sme_preservemost_from_x0", 103: "aarch64_sme_preservemost_from_x2",
	104: "amdgpu_cs_chain", 105: "amdgpu_cs_chain_preserve", 106: "m68k_rtdcc", 107: "graalcc",
	110: "riscv_vector_cc", 111: "aarch64_sme_preservemost_from_x1",
	112: "riscv_vls_cc(32)", 113: "riscv_vls_cc(64)", 114: "riscv_vls_cc(128)", 115: "riscv_vls_cc(256)",
	116: "riscv_vls_cc(512)", 117: "riscv_vls_cc(1024)", 118: "riscv_vls_cc(2048)", 119: "riscv_vls_cc(4096)",
	120: "riscv_vls_cc(8192)", 121: "riscv_vls_cc(16384)", 122: "riscv_vls_cc(32768)", 123: "riscv_vls_cc(65536)",
	124: "amdgpu_gfx_whole_wave", 125: "cheriot_compartmentcallcc", 126: "cheriot_compartmentcalleecc",
	127: "cheriot_librarycallcc",
}

// CallingConvName returns the keyword of a calling convention, or "ccN".
func CallingConvName(cc enum.CallingConv) string {
	if name, ok := newerCallingConvs[cc]; ok {
		return name
	}
	if name := cc.String(); name[0] != 'C' && name[2] != ' ' { // llir's "CallingConv(N)" and "cc N"
		return name
	}
	return "cc" + strconv.Itoa(int(cc))
}
