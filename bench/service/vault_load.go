// A closed-loop client for Vault's transit engine, as light as pqsign-load:
//
//	vault_load HOST:PORT KEY CALLERS SECONDS     (with VAULT_TOKEN set)
//
// Each caller keeps one connection, and signs new 32-byte messages. One signature in a hundred is
// verified. It prints the count and the seconds taken as JSON, and fails on any bad reply.
package main

import (
	"bufio"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Not http.Client, whose pool costs two more goroutines' wake-ups for each call.
type connection struct {
	socket  net.Conn
	replies *bufio.Reader
	headers string
}

func connect(address string) connection {
	socket := must(net.Dial("tcp", address))
	headers := "Host: " + address + "\r\nX-Vault-Token: " + os.Getenv("VAULT_TOKEN")
	return connection{socket, bufio.NewReader(socket), headers}
}

func (c connection) call(method, path, body string) []byte {
	must(fmt.Fprintf(c.socket, "%s /v1/transit/%s HTTP/1.1\r\n%s\r\nContent-Length: %d\r\n\r\n%s",
		method, path, c.headers, len(body), body))
	response := must(http.ReadResponse(c.replies, nil))
	reply := must(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK {
		log.Fatalf("%s: %s", response.Status, reply)
	}
	return reply
}

type data struct {
	Signature string
	Keys      map[string]struct {
		PublicKey []byte `json:"public_key"`
	}
}

func parse(reply []byte) data {
	var parsed struct{ Data data }
	return must(&parsed, json.Unmarshal(reply, &parsed)).Data
}

func (c connection) sign(key string, serial uint64, publicKey ed25519.PublicKey) {
	message := make([]byte, 32)
	binary.LittleEndian.PutUint64(message, serial)
	reply := c.call("POST", "sign/"+key, `{"input":"`+base64.StdEncoding.EncodeToString(message)+`"}`)
	if serial%100 != 1 {
		return
	}
	signature := strings.TrimPrefix(parse(reply).Signature, "vault:v1:")
	if !ed25519.Verify(publicKey, message, must(base64.StdEncoding.DecodeString(signature))) {
		log.Fatal("a signature does not verify")
	}
}

func main() {
	address, key := os.Args[1], os.Args[2]
	callers := make([]connection, must(strconv.Atoi(os.Args[3])))
	duration := must(time.ParseDuration(os.Args[4] + "s"))
	for i := range callers {
		callers[i] = connect(address)
	}
	publicKey := parse(callers[0].call("GET", "keys/"+key, "")).Keys["1"].PublicKey

	var count atomic.Uint64
	var group sync.WaitGroup
	start := time.Now()
	for _, caller := range callers {
		group.Go(func() {
			for time.Since(start) < duration {
				caller.sign(key, count.Add(1), publicKey)
			}
		})
	}
	group.Wait()
	fmt.Printf(`{"signatures": %d, "seconds": %f}`, count.Load(), time.Since(start).Seconds())
}
