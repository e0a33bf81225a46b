// Makes a call from C.
package main

// #include <unistd.h>
// __attribute__((noinline)) int in_c(void) { return getppid() + 1; }
import "C"

//go:noinline
func cross() int { return int(C.in_c()) }

func main() { cross() }
