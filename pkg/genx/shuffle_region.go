package genx

import "slices"

// RegionPrefix finds the longest run of the mask, from position start on, that is
// a region of one operand with no negative stride. For the mask 0, 1, 3, 4, 25 it
// is two rows of two, three lanes apart. It fails if that position is undefined.
// Each stride is taken from the first defined lane that tells it, so past undefined lanes a longer region may exist.
func (s Shuffle) RegionPrefix(start int) (operand int, r Region, ok bool) {
	if start < 0 || start >= len(s.Mask) || !isDefined(s.Mask[start]) {
		return 0, r, false
	}
	operand = s.Mask[start] / s.width
	p := prefix{mask: s.Mask[start:], end: (operand + 1) * s.width}
	stride, width := p.firstRow()
	r = Whole(s.Inst.Type(), layoutOf(s.Inst.Func())).Row(p.mask[0]%s.width, width, stride)
	// Undefined lanes at the end of the first row may as well start the second.
	for ; width > 0; width-- {
		if vstride, rows := p.rows(width, stride); rows*width > r.Lanes {
			r.Lanes = rows * width
			r.Width = width
			r.VStride = vstride
		}
		if isDefined(p.mask[width-1]) {
			break
		}
	}
	return operand, r, true
}

// prefix is the rest of a mask. Its first lane is in the operand that ends before lane end.
type prefix struct {
	mask []int
	end  int
}

// admits reports whether a region may have a lane at position n.
func (p prefix) admits(n, lane int) bool {
	return n < len(p.mask) && lane < p.end && (p.mask[n] == lane || !isDefined(p.mask[n]))
}

// nextDefined returns the first defined position from n on, or -1 if none is left or it lies beyond the operand.
func (p prefix) nextDefined(n int) int {
	if skipped := slices.IndexFunc(p.mask[n:], isDefined); skipped >= 0 && p.mask[n+skipped] < p.end {
		return n + skipped
	}
	return -1
}

func (p prefix) firstRow() (stride, width int) {
	if n := p.nextDefined(1); n > 0 {
		stride = max((p.mask[n]-p.mask[0])/n, 0)
	}
	for p.admits(width, p.mask[0]+width*stride) {
		width++
	}
	return stride, width
}

// rows counts the whole rows of a width that the mask starts with.
func (p prefix) rows(width, stride int) (vstride, rows int) {
	if n := p.nextDefined(width); n > 0 {
		vstride = max((p.mask[n]-p.mask[0]-n%width*stride)/(n/width), 0)
	}
	n := width
	for p.admits(n, p.mask[0]+n/width*vstride+n%width*stride) {
		n++
	}
	return vstride, n / width
}
