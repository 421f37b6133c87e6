// CIRCL as a contender: `worker INPUTS` obeys the protocol in bench/README.md.
package main

import (
	"bufio"
	"bytes"
	"encoding"
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/cloudflare/circl/sign"
	"github.com/cloudflare/circl/sign/mldsa/mldsa44"
	"github.com/cloudflare/circl/sign/mldsa/mldsa65"
	"github.com/cloudflare/circl/sign/mldsa/mldsa87"
)

// One record of the file that inputs.py writes.
type record struct {
	seed, publicKey, message, ownSignature, residentSignature []byte
}

// A parameter set. Only its own package offers hedged signing.
type algorithm struct {
	sign.Scheme
	signHedged func(key sign.PrivateKey, message, signature []byte)
}

func hedged[Key any](signTo func(Key, []byte, []byte, bool, []byte) error) func(sign.PrivateKey, []byte, []byte) {
	return func(key sign.PrivateKey, message, signature []byte) {
		must(signTo(key.(Key), message, nil, true, signature))
	}
}

var algorithms = map[string]algorithm{
	"ML-DSA-44": {mldsa44.Scheme(), hedged(mldsa44.SignTo)},
	"ML-DSA-65": {mldsa65.Scheme(), hedged(mldsa65.SignTo)},
	"ML-DSA-87": {mldsa87.Scheme(), hedged(mldsa87.SignTo)},
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Maps the file: on the heap it would spread CIRCL's allocations over more, colder memory.
func readFields(path string) (fields [][]byte) {
	file, err := os.Open(path)
	must(err)
	defer file.Close()
	info, err := file.Stat()
	must(err)
	rest, err := syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE|syscall.MAP_POPULATE)
	must(err)
	for len(rest) > 0 {
		end := 4 + binary.LittleEndian.Uint32(rest)
		fields, rest = append(fields, rest[4:end]), rest[end:]
	}
	return fields
}

func readRecords(path string) (records []record) {
	for f := readFields(path); len(f) > 0; f = f[5:] {
		records = append(records, record{f[0], f[1], f[2], f[3], f[4]})
	}
	return records
}

func timed(count int, operation func(i int)) time.Duration {
	start := time.Now()
	for i := range count {
		operation(i)
	}
	return time.Since(start)
}

type workload struct {
	algorithm
	records  []record
	signer   sign.PrivateKey
	verifier sign.PublicKey
	scratch  sign.PublicKey // Parsing over an old key is faster than allocating one.
	serial   int
}

func newWorkload(folder, name string) *workload {
	w := &workload{algorithm: algorithms[name], records: readRecords(filepath.Join(folder, name))}
	w.scratch, w.signer = w.DeriveKey(w.records[0].seed)
	var err error
	w.verifier, err = w.UnmarshalBinaryPublicKey(w.records[0].publicKey)
	must(err)
	if w.Verify(w.verifier, w.records[1].message, w.records[0].residentSignature, nil) {
		log.Fatal("accepted a signature of another message")
	}
	return w
}

func (w *workload) record(i int) *record {
	return &w.records[(w.serial+i)%len(w.records)]
}

func (w *workload) parse(r *record) sign.PublicKey {
	must(w.scratch.(encoding.BinaryUnmarshaler).UnmarshalBinary(r.publicKey))
	return w.scratch
}

func (w *workload) verify(key sign.PublicKey, message, signature []byte) {
	if !w.Verify(key, message, signature, nil) {
		log.Fatal("a signature did not verify")
	}
}

func (w *workload) timeSigning(count int, cold bool) time.Duration {
	messages, signatures := make([][32]byte, count), make([][]byte, count)
	for i := range count {
		binary.LittleEndian.PutUint64(messages[i][:], uint64(w.serial+i))
		// Not zeros, whose pages would first be touched while the clock runs.
		signatures[i] = bytes.Repeat([]byte{1}, w.SignatureSize())
	}
	elapsed := timed(count, func(i int) {
		key := w.signer
		if cold {
			_, key = w.DeriveKey(w.record(i).seed)
		}
		w.signHedged(key, messages[i][:], signatures[i])
	})
	for i := range count {
		key := w.verifier
		if cold {
			key = w.parse(w.record(i))
		}
		w.verify(key, messages[i][:], signatures[i])
	}
	return elapsed
}

func (w *workload) timeKeyGeneration(count int) time.Duration {
	var public sign.PublicKey
	var private sign.PrivateKey
	elapsed := timed(count, func(int) {
		var err error
		public, private, err = w.GenerateKey()
		must(err)
	})
	w.verify(public, nil, w.Sign(private, nil, nil))
	return elapsed
}

func (w *workload) time(operation string, count int) time.Duration {
	defer func() { w.serial += count }()
	switch operation {
	case "sign", "sign-cold":
		return w.timeSigning(count, operation == "sign-cold")
	case "verify":
		return timed(count, func(i int) {
			r := w.record(i)
			w.verify(w.verifier, r.message, r.residentSignature)
		})
	case "verify-cold":
		return timed(count, func(i int) {
			r := w.record(i)
			w.verify(w.parse(r), r.message, r.ownSignature)
		})
	case "keygen":
		return w.timeKeyGeneration(count)
	}
	panic("unknown operation " + operation)
}

func main() {
	timers := map[string]func(operation string, count int) time.Duration{}
	for orders := bufio.NewScanner(os.Stdin); orders.Scan(); {
		var operation, name string
		var count int
		_, err := fmt.Sscan(orders.Text(), &operation, &name, &count)
		must(err)
		if timers[name] == nil && kems[name] != nil {
			timers[name] = newKemWorkload(os.Args[1], name).time
		} else if timers[name] == nil {
			timers[name] = newWorkload(os.Args[1], name).time
		}
		elapsed := timers[name](operation, count)
		// Now, so that the collector does not run during another contender's turn.
		runtime.GC()
		fmt.Println(elapsed.Nanoseconds())
	}
}
