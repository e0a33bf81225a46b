// Fills a slice that lies on the stack, after the stack has grown.
package main

//go:noinline
func climb(depth int) int {
	var room [256]int
	if depth == 0 {
		return 0
	}
	room[depth] = climb(depth - 1)
	return room[depth]
}

//go:noinline
func fill(into []byte) int {
	return climb(200) + copy(into, "new")
}

func main() {
	buffer := [5]byte{'o', 'l', 'd', 'e', 'r'}
	fill(buffer[:])
}
