package irdiff

import (
	"fmt"
	"strings"
	"testing"
)

func function(lines string) string {
	return "define i32 @f(i32 %0, i32 %1) {\n  " + strings.ReplaceAll(lines, "|", "\n  ") + "\n}\n"
}

func TestRenumber(t *testing.T) {
	for name, c := range map[string]struct{ before, after, want string }{
		"a value goes": {
			"%3 = add i32 %0, 9|%4 = mul i32 %0, 2|ret i32 %4",
			"%3 = mul i32 %0, 2|ret i32 %3",
			"%4 = mul i32 %0, 2|ret i32 %4",
		},
		"a value comes": {
			"%3 = mul i32 %0, 2|ret i32 %3",
			"%3 = freeze i32 %0|%4 = mul i32 %3, 2|ret i32 %4",
			"%5 = freeze i32 %0|%3 = mul i32 %5, 2|ret i32 %3",
		},
		"a value is known by its user": {
			"%3 = add i32 %0, 9|%4 = mul i32 %0, 2|ret i32 %4",
			"%3 = shl i32 %0, 1|ret i32 %3",
			"%4 = shl i32 %0, 1|ret i32 %4",
		},
		"swapped operands still show": {
			"%3 = add i32 %0, 9|%4 = sub i32 %0, %1|ret i32 %4",
			"%3 = sub i32 %1, %0|ret i32 %3",
			"%4 = sub i32 %1, %0|ret i32 %4",
		},
		"another value's use still shows": {
			"%3 = add i32 %0, 9|%4 = mul i32 %0, 2|%5 = xor i32 %0, 3|ret i32 %5",
			"%3 = mul i32 %0, 2|%4 = xor i32 %0, 3|ret i32 %3",
			"%4 = mul i32 %0, 2|%5 = xor i32 %0, 3|ret i32 %4",
		},
		"strings are not values": {
			`%3 = add i32 %0, 9|%4 = call i32 asm "mov %3", "=r"()|ret i32 %4`,
			`%3 = call i32 asm "mov %3", "=r"()|ret i32 %3`,
			`%4 = call i32 asm "mov %3", "=r"()|ret i32 %4`,
		},
	} {
		if got := Renumber(function(c.before), function(c.after)); got != function(c.want) {
			t.Errorf("%s: got\n%swant\n%s", name, got, function(c.want))
		}
	}
}

func TestLabelsKeepTheirCommentsInColumn(t *testing.T) {
	loop := func(first string, n int) string {
		return fmt.Sprintf(
			"define void @f() {\n%s  br label %%%d\n\n%-50s; preds = %%%[2]d, %%0\n  br label %%%[2]d\n}\n",
			first, n, fmt.Sprint(n, ":"))
	}
	if got := Renumber(loop("  %9 = add i8 1, 1\n", 10), loop("", 9)); got != loop("", 10) {
		t.Errorf("got\n%s", got)
	}
}
