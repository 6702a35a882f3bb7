//go:build !linux

package command

func preferHugePages(int64) {}
