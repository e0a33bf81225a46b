// Calls C on a stack that moves, and recovers from a panic. It waits for a line.
package main

/*
#include <stdlib.h>
__attribute__((noipa)) long awk_parse(void) { return strtol("42", 0, 10); }
*/
import "C"
import "os"

//go:noinline
func awk_climb(depth int) int {
	var room [64]int
	if depth == 0 {
		return int(C.awk_parse())
	}
	room[depth] = awk_climb(depth - 1)
	return room[depth] + 1
}

//go:noinline
func awk_fail() { panic("failed") }

//go:noinline
func awk_guard() {
	defer func() { os.Stdout.WriteString(recover().(string) + "\n") }()
	awk_fail()
}

func main() {
	os.Stdin.Read(make([]byte, 1))
	awk_guard()
	os.Exit(awk_climb(40) - 77)
}
