// Makes calls from known places: from a goroutine, from the system stack, and by a crash.
package main

import (
	"os"
	"syscall"
)

var kept []byte

func inlined() int { return syscall.Getppid() + 1 }

//go:noinline
func lookup() int { return inlined() + 1 }

//go:noinline
func reserve() { kept = make([]byte, 1<<30) }

//go:noinline
func store(place *int) { *place = 1 }

func main() {
	lookup()
	reserve()
	if len(os.Args) > 1 {
		store(nil)
	}
}
