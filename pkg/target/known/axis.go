package known

// axis is one of OpenCL's work-item functions, with its dimension fixed.
type axis struct {
	query     *Func
	dimension int
}

var axes = map[*Func]axis{}

// defineAxes adds the three intrinsics, ending in x, y and z, that do the job of a work-item function.
func defineAxes(prefix string, query *Func) {
	uniformity := AlwaysUniform
	if query.Uniformity == Varying {
		uniformity = Varying
	}
	for dimension, name := range []string{"x", "y", "z"} {
		axes[define(prefix+name, "i32", Func{Uniformity: uniformity})] = axis{query, dimension}
	}
}

// Axis returns the work-item function of OpenCL that an intrinsic of NVIDIA or AMD
// stands for, such as LocalID, and the dimension. For any other row it returns nil.
func (f *Func) Axis() (query *Func, dimension int) {
	a := axes[f]
	return a.query, a.dimension
}
