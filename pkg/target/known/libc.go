package known

import (
	"strings"
	"sync"

	"github.com/llir/llvm/ir"
)

// The functions of the C and C++ libraries that manage and move memory.
var (
	// Malloc also stands for OpenMP's allocator of shared variables, and Free for its counterpart.
	Malloc = &Func{Name: "malloc", Effects: hidden | Unwinds, signature: "p i"}
	Calloc = &Func{Name: "calloc", Effects: hidden, signature: "p i i"}
	Free   = &Func{Name: "free", Effects: args | hidden | Traps, signature: "void p ..."}
	// A program may replace these two operators, and a failed allocation calls its handler.
	New    = &Func{Name: "operator new", Effects: Anything, signature: "p i"}
	Delete = &Func{Name: "operator delete", Effects: Anything, signature: "void p ..."}

	CMemCpy  = &Func{Name: "memcpy", Effects: args | Traps, signature: "p p p i"}
	CMemMove = &Func{Name: "memmove", Effects: args | Traps, signature: "p p p i"}
	CMemSet  = &Func{Name: "memset", Effects: WritesArgs | Traps, signature: "p p i32 i"}
)

// InLibrary returns the row for a declaration that a compiler may take for a function of the
// C library, and so remove or replace, or nil. Whether the module allows that is not its concern.
func InLibrary(f *ir.Func) *Func {
	if len(f.Blocks) > 0 {
		return nil
	}
	if row := library()[f.GlobalName]; row != nil && row.Fits(f.Sig) {
		return row
	}
	return nil
}

var library = sync.OnceValue(func() map[string]*Func {
	rows := map[string]*Func{}
	for row, names := range map[*Func]string{
		Malloc: "malloc __kmpc_alloc_shared", Calloc: "calloc", Free: "free __kmpc_free_shared",
		New: "_Znwm _Znam _Znwj _Znaj", Delete: "_ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj",
		CMemCpy: "memcpy", CMemMove: "memmove", CMemSet: "memset",
	} {
		for name := range strings.FieldsSeq(names) {
			rows[name] = row
		}
	}
	add := func(effects Effects, signature, names string) {
		for name := range strings.FieldsSeq(names) {
			rows[name] = &Func{Name: name, Effects: effects, signature: signature}
		}
	}
	add(Traps, "I I", "abs labs llabs isdigit isascii toascii htonl htons ntohl ntohs")
	add(Traps, "i i", "ffs ffsl ffsll")
	add(ReadsArgs|Traps, "i p", "strlen wcslen")
	add(ReadsArgs|Traps, "i p i", "strnlen")
	add(ReadsArgs|Traps, "i p p", "strcmp strspn strcspn")
	add(ReadsArgs|Traps, "i p p i", "strncmp memcmp bcmp")
	add(ReadsArgs|Traps, "p p i", "strchr strrchr")
	add(ReadsArgs|Traps, "p p i i", "memchr memrchr")
	add(ReadsArgs|Traps, "p p p", "strstr strpbrk")
	add(ReadsArgs|ReadsHidden|Traps, "i p p", "strcasecmp strcoll")
	add(ReadsArgs|ReadsHidden|Traps, "i p p i", "strncasecmp")
	add(Reads|Traps, "p p", "getenv")      // the program may own environ and its strings
	add(Anything, "...", "fls flsl flsll") // only some systems have them
	add(Anything, "...", `printf fprintf vprintf vfprintf puts fputs putchar putc fputc fwrite fflush perror
		sprintf snprintf vsprintf vsnprintf scanf sscanf fscanf getchar getc fgetc fgets fread fopen fclose
		strcpy stpcpy strncpy stpncpy strlcpy strcat strncat strlcat strdup strndup mempcpy memccpy bcopy bzero
		atoi atol atoll atof strtol strtoll strtoul strtoull strtof strtod strtold qsort
		realloc reallocf aligned_alloc posix_memalign memalign valloc atexit __cxa_atexit
		__memcpy_chk __memmove_chk __memset_chk __strcpy_chk __strncpy_chk __sprintf_chk __snprintf_chk
		frexp frexpf modf modff sincos sincosf remquo remquof remainder remainderf fdim fdimf logb logbf ilogb ilogbf
		scalbn scalbnf nan nanf cabs cabsf lround lroundf llround llroundf lrint lrintf roundeven roundevenf`)
	for _, m := range mathFunctions() {
		effects := WritesOther // errno
		if m.exact {
			effects = Pure
		}
		if m.name != "rsqrt" {
			rows[m.name] = m.row(m.name, "double", effects)
			rows[m.name+"f"] = m.row(m.name+"f", "float", effects)
		}
	}
	return rows
})

// IsOutput reports whether f is a library function that only reads its arguments and writes to a stream.
func (f *Func) IsOutput() bool {
	switch f.Name {
	case "printf", "fprintf", "puts", "fputs", "putchar", "putc", "fputc", "fwrite", "fflush":
		return true
	}
	return false
}
