package target

import (
	"strconv"
	"strings"

	"github.com/pkg/errors"
)

// Regkey is the name of one of IGC's switches.
type Regkey string

// The regkeys that some pass reads.
const (
	DisableDotAddToDp4aMerge             Regkey = "DisableDotAddToDp4aMerge"
	DisableStaticCheckForConstantFolding Regkey = "DisableStaticCheckForConstantFolding"
	DisableTypedWriteZeroStoreCheck      Regkey = "DisableTypedWriteZeroStoreCheck"
	DisableUniformAnalysis               Regkey = "DisableUniformAnalysis"
	DisableUniformTypedAccess            Regkey = "DisableUniformTypedAccess"
	EnableAtomicBranch                   Regkey = "EnableAtomicBranch"
	EnableBitcastExtractInsertPattern    Regkey = "EnableBitcastExtractInsertPattern"
	EnableEmitMoreMoviCases              Regkey = "EnableEmitMoreMoviCases"
	EnableHoistDp3                       Regkey = "EnableHoistDp3"
	EnableLogicalAndToBranch             Regkey = "EnableLogicalAndToBranch"
	EnableThreeWayLoadSpiltOpt           Regkey = "EnableThreeWayLoadSpiltOpt"
	ForceHoistDp3                        Regkey = "ForceHoistDp3"
	MaxImmConstantSizePushed             Regkey = "MaxImmConstantSizePushed"
	MemOptGEPCanon                       Regkey = "MemOptGEPCanon"
	MemOptWindowSize                     Regkey = "MemOptWindowSize"
	SetBranchSwapThreshold               Regkey = "SetBranchSwapThreshold"
	SplitIndirectEEtoSelThreshold        Regkey = "SplitIndirectEEtoSelThreshold"
	UniformMemOpt4OW                     Regkey = "UniformMemOpt4OW"
	UseHDCTypedReadForAllTextures        Regkey = "UseHDCTypedReadForAllTextures"
	UseHDCTypedReadForAllTypedBuffers    Regkey = "UseHDCTypedReadForAllTypedBuffers"
)

var regkeyDefaults = Regkeys{
	DisableDotAddToDp4aMerge: 0, DisableStaticCheckForConstantFolding: 1, DisableTypedWriteZeroStoreCheck: 0,
	DisableUniformAnalysis: 0, DisableUniformTypedAccess: 0, EnableAtomicBranch: 0, EnableBitcastExtractInsertPattern: 1,
	EnableEmitMoreMoviCases: 0, EnableHoistDp3: 0, EnableLogicalAndToBranch: 1, EnableThreeWayLoadSpiltOpt: 0,
	ForceHoistDp3: 0, MaxImmConstantSizePushed: 256, MemOptGEPCanon: 0, MemOptWindowSize: 150, SetBranchSwapThreshold: 400,
	SplitIndirectEEtoSelThreshold: 8, UniformMemOpt4OW: 0, UseHDCTypedReadForAllTextures: 0,
	UseHDCTypedReadForAllTypedBuffers: 0,
}

// IsKnown reports whether the key is one of the above.
func (key Regkey) IsKnown() bool {
	_, ok := regkeyDefaults[key]
	return ok
}

// Regkeys holds the switches that differ from IGC's defaults.
type Regkeys map[Regkey]int

// Int returns the value of a switch.
func (keys Regkeys) Int(key Regkey) int {
	if v, ok := keys[key]; ok {
		return v
	}
	return regkeyDefaults[key]
}

// On reports whether a switch is not zero.
func (keys Regkeys) On(key Regkey) bool { return keys.Int(key) != 0 }

// Set adds the settings in a list such as "A=0x10,B", where a bare name means 1.
func (keys *Regkeys) Set(list string) error {
	if *keys == nil {
		*keys = Regkeys{}
	}
	for setting := range strings.SplitSeq(list, ",") {
		name, text, hasValue := strings.Cut(strings.TrimSpace(setting), "=")
		if !hasValue {
			text = "1"
		}
		v, err := strconv.ParseUint(text, 0, 32)
		if err != nil || name == "" {
			return errors.Errorf("%q is not NAME or NAME=NUMBER", setting)
		}
		(*keys)[Regkey(name)] = int(min(v, 1<<31-1))
	}
	return nil
}
