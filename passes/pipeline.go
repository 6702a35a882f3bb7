package passes

import "github.com/llopt/llopt/pkg/target"

// Default returns the names of the passes that run when the user names none.
func Default(platform target.Platform) []string {
	var names []string
	for _, name := range []string{"mem2reg", "igc-gas-resolve", "specialize-address-spaces", "igc-gas-resolve", "igc-memopt", "dce"} {
		if _, err := Named([]string{name}); err == nil {
			names = append(names, name)
		}
	}
	return names
}
