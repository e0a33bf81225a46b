// Grows its stack inside a function, which a return probe would not survive.
package main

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

func main() {
	if start(100, 2) != 5052 {
		panic("wrong sum")
	}
}
