// Grows its stack inside a function, which a return probe would not survive.
package main

import (
	"errors"
	"sync"
	"time"
)

//go:noinline
func climb(depth int) int {
	var room [512]int
	room[depth%512] = depth
	if depth == 0 {
		return 0
	}
	return climb(depth-1) + room[depth%512]
}

//go:noinline
func start(depth int, step int) int {
	return climb(depth) + step
}

//go:noinline
func label(name string, raw []byte, sizes []int32) (text string, count int, err error) {
	return name + string(raw), len(sizes), nil
}

//go:noinline
func nap(id int) int {
	time.Sleep(time.Duration(id) * 10 * time.Millisecond)
	return climb(id) + 1000
}

//go:noinline
func fail(code int) {
	if code > 0 {
		panic(errors.New("failed"))
	}
}

//go:noinline
func guard(code int) {
	defer func() { _ = recover() }()
	fail(code)
}

func main() {
	var group sync.WaitGroup

	for id := 1; id <= 8; id++ {
		group.Add(1)
		go func(id int) { nap(id); group.Done() }(id)
	}
	group.Wait()
	label("apples"[:5], []byte{'s', 0}, []int32{3, -1, 2})
	guard(1)
	guard(0)
	if start(100, 2) != 5052 {
		panic("wrong sum")
	}
}
