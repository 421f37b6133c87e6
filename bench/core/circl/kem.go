package main

import (
	"bytes"
	"log"
	"path/filepath"
	"time"

	"github.com/cloudflare/circl/kem"
	"github.com/cloudflare/circl/kem/mlkem/mlkem1024"
	"github.com/cloudflare/circl/kem/mlkem/mlkem512"
	"github.com/cloudflare/circl/kem/mlkem/mlkem768"
)

var kems = map[string]kem.Scheme{
	"ML-KEM-512":  mlkem512.Scheme(),
	"ML-KEM-768":  mlkem768.Scheme(),
	"ML-KEM-1024": mlkem1024.Scheme(),
}

// The forms that write to the caller's buffers, and so allocate the least.
type encapsulator interface {
	EncapsulateTo(ciphertext, secret, seed []byte)
}
type decapsulator interface {
	DecapsulateTo(secret, ciphertext []byte)
}

type kemWorkload struct {
	kem.Scheme
	public  encapsulator
	private decapsulator
	samples [][]byte // Ciphertexts, each followed by its secret.
}

func newKemWorkload(folder, name string) *kemWorkload {
	fields := readFields(filepath.Join(folder, name))
	public, private := kems[name].DeriveKeyPair(fields[0])
	return &kemWorkload{kems[name], public.(encapsulator), private.(decapsulator), fields[3:]}
}

func (w *kemWorkload) check(key decapsulator, ciphertext, expected []byte) {
	var secret [32]byte
	key.DecapsulateTo(secret[:], ciphertext)
	if !bytes.Equal(secret[:], expected) {
		log.Fatal("decapsulation gave another secret")
	}
}

func (w *kemWorkload) time(operation string, count int) (elapsed time.Duration) {
	ciphertext, secret := make([]byte, w.CiphertextSize()), make([]byte, w.SharedKeySize())
	switch operation {
	case "encapsulate":
		elapsed = timed(count, func(int) { w.public.EncapsulateTo(ciphertext, secret, nil) })
		w.check(w.private, ciphertext, secret)
	case "decapsulate":
		elapsed = timed(count, func(i int) {
			sample := w.samples[2*i%len(w.samples):]
			w.check(w.private, sample[0], sample[1])
		})
	case "keygen":
		var public kem.PublicKey
		var private kem.PrivateKey
		elapsed = timed(count, func(int) {
			var err error
			public, private, err = w.GenerateKeyPair()
			must(err)
		})
		public.(encapsulator).EncapsulateTo(ciphertext, secret, nil)
		w.check(private.(decapsulator), ciphertext, secret)
	default:
		panic("unknown operation " + operation)
	}
	return elapsed
}
