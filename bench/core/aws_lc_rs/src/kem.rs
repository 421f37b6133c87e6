//! The KEM operations, on the file that kem_inputs.py writes.

use std::path::Path;
use std::time::Duration;

use aws_lc_rs::kem::{self, Algorithm, DecapsulationKey, EncapsulationKey};

use crate::{read_fields, timed};

pub struct Workload {
    algorithm: &'static Algorithm,
    public: EncapsulationKey,
    private: DecapsulationKey,
    /// Ciphertexts, each followed by its secret.
    samples: Vec<Vec<u8>>,
}

fn check(key: &DecapsulationKey, ciphertext: &[u8], expected: &[u8]) {
    let secret = key.decapsulate(ciphertext.into()).unwrap();
    assert_eq!(secret.as_ref(), expected);
}

impl Workload {
    pub fn new(folder: &Path, name: &str) -> Self {
        let algorithm = match name {
            "ML-KEM-512" => &kem::ML_KEM_512,
            "ML-KEM-768" => &kem::ML_KEM_768,
            "ML-KEM-1024" => &kem::ML_KEM_1024,
            _ => panic!("unknown algorithm {name}"),
        };
        let mut fields = read_fields(&folder.join(name));
        Self {
            algorithm,
            public: EncapsulationKey::new(algorithm, &fields[1]).unwrap(),
            private: DecapsulationKey::new(algorithm, &fields[2]).unwrap(),
            samples: fields.split_off(3),
        }
    }

    pub fn time(&self, operation: &str, count: usize) -> Duration {
        match operation {
            "encapsulate" => {
                let mut last = None;
                let elapsed = timed(0..count, |_| last = Some(self.public.encapsulate().unwrap()));
                let (ciphertext, secret) = last.unwrap();
                check(&self.private, ciphertext.as_ref(), secret.as_ref());
                elapsed
            }
            "decapsulate" => timed(self.samples.chunks(2).cycle().take(count), |sample| {
                check(&self.private, &sample[0], &sample[1]);
            }),
            "keygen" => {
                let mut last = None;
                let elapsed = timed(0..count, |_| {
                    last = Some(DecapsulationKey::generate(self.algorithm).unwrap())
                });
                let key = last.unwrap();
                let (ciphertext, secret) = key.encapsulation_key().unwrap().encapsulate().unwrap();
                check(&key, ciphertext.as_ref(), secret.as_ref());
                elapsed
            }
            _ => panic!("unknown operation {operation}"),
        }
    }
}
