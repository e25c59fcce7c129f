// Goroutines passes values between two goroutines.
package main

func main() {
	values := make(chan int)
	go func() {
		for i := range 100 {
			values <- i
		}
		close(values)
	}()
	for value := range values {
		print(value)
	}
}
