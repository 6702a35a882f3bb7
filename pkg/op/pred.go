package op

// Pred is the predicate of an icmp or fcmp: the set of relations under which
// it holds, and how the operands are read.
type Pred uint8

// The relations that two numbers can be in.
const (
	Equal Pred = 1 << iota
	Greater
	Less
	Unordered

	signed
	float
)

// The predicates of icmp.
const (
	EQ  = Equal
	NE  = Less | Greater
	UGT = Greater
	UGE = Greater | Equal
	ULT = Less
	ULE = Less | Equal
	SGT = signed | UGT
	SGE = signed | UGE
	SLT = signed | ULT
	SLE = signed | ULE
)

// The predicates of fcmp.
const (
	FFalse = float
	FOEQ   = float | Equal
	FOGT   = float | Greater
	FOGE   = FOGT | Equal
	FOLT   = float | Less
	FOLE   = FOLT | Equal
	FONE   = float | Less | Greater
	FORD   = FONE | Equal
	FUNO   = float | Unordered
	FUEQ   = FOEQ | Unordered
	FUGT   = FOGT | Unordered
	FUGE   = FOGE | Unordered
	FULT   = FOLT | Unordered
	FULE   = FOLE | Unordered
	FUNE   = FONE | Unordered
	FTrue  = FORD | Unordered
)

var predNames = [FTrue + 1]string{
	EQ: "eq", NE: "ne", UGT: "ugt", UGE: "uge", ULT: "ult", ULE: "ule",
	SGT: "sgt", SGE: "sge", SLT: "slt", SLE: "sle",
	FFalse: "false", FOEQ: "oeq", FOGT: "ogt", FOGE: "oge", FOLT: "olt", FOLE: "ole", FONE: "one", FORD: "ord",
	FUNO: "uno", FUEQ: "ueq", FUGT: "ugt", FUGE: "uge", FULT: "ult", FULE: "ule", FUNE: "une", FTrue: "true",
}

// String returns the predicate as LLVM spells it.
func (p Pred) String() string { return predNames[p] }

// PredNamed returns the predicate of compare (ICmp or FCmp) that word spells.
func PredNamed(compare Code, word string) (Pred, bool) {
	for i, name := range predNames {
		if p := Pred(i); name == word && name != "" && p.Code() == compare {
			return p, true
		}
	}
	return 0, false
}

// Code returns ICmp or FCmp.
func (p Pred) Code() Code {
	if p&float != 0 {
		return FCmp
	}
	return ICmp
}

// IsSigned reports whether p orders integers as signed.
func (p Pred) IsSigned() bool { return p&signed != 0 }

// IsEquality reports whether p is eq or ne on integers.
func (p Pred) IsEquality() bool { return p == EQ || p == NE }

// Holds reports whether p is true of two numbers in the given relation.
func (p Pred) Holds(relation Pred) bool { return p&relation != 0 }

// Inverse returns the predicate that holds exactly when p does not.
func (p Pred) Inverse() Pred {
	if p&float != 0 {
		p ^= Unordered
	}
	return p ^ (Less | Equal | Greater)
}

// Swapped returns the predicate that gives the same answer for exchanged operands.
func (p Pred) Swapped() Pred {
	if p.Holds(Less) != p.Holds(Greater) {
		return p ^ (Less | Greater)
	}
	return p
}

// Unsigned returns the unsigned counterpart of an integer predicate.
func (p Pred) Unsigned() Pred { return p &^ signed }

// Signed returns the signed counterpart of an integer predicate that orders.
func (p Pred) Signed() Pred { return p | signed }
