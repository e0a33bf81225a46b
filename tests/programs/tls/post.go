// Usage: post PORT FILE. Posts the file.
package main

import (
	"bytes"
	"io"
	"net/http"
	"os"
)

func main() {
	os.Setenv("SSL_CERT_FILE", "cert.pem")
	body, _ := os.ReadFile(os.Args[2])
	reply, err := http.Post("https://127.0.0.1:"+os.Args[1]+"/echo", "", bytes.NewReader(body))
	if err != nil {
		panic(err)
	}
	io.Copy(io.Discard, reply.Body)
}
