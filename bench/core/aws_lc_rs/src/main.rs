//! aws-lc-rs as a contender: `worker INPUTS` obeys the protocol in bench/README.md.

mod kem;

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, Instant};

use aws_lc_rs::signature::{
    self, KeyPair, ParsedPublicKey, PqdsaKeyPair, PqdsaSigningAlgorithm, UnparsedPublicKey,
};

/// One record of the file that inputs.py writes.
struct Record {
    seed: Vec<u8>,
    public_key: Vec<u8>,
    message: Vec<u8>,
    own_signature: Vec<u8>,
    resident_signature: Vec<u8>,
}

fn read_fields(path: &Path) -> Vec<Vec<u8>> {
    let file = std::fs::read(path).unwrap();
    let mut rest = file.as_slice();
    let mut fields = Vec::new();
    while let Some((size, tail)) = rest.split_first_chunk() {
        let (field, tail) = tail.split_at(u32::from_le_bytes(*size) as usize);
        fields.push(field.to_vec());
        rest = tail;
    }
    fields
}

fn read_records(path: &Path) -> Vec<Record> {
    let record = |fields: &[Vec<u8>]| Record {
        seed: fields[0].clone(),
        public_key: fields[1].clone(),
        message: fields[2].clone(),
        own_signature: fields[3].clone(),
        resident_signature: fields[4].clone(),
    };
    read_fields(path).chunks(5).map(record).collect()
}

fn timed<T>(requests: impl IntoIterator<Item = T>, operation: impl FnMut(T)) -> Duration {
    let start = Instant::now();
    requests.into_iter().for_each(operation);
    start.elapsed()
}

struct Workload {
    algorithm: &'static PqdsaSigningAlgorithm,
    records: Vec<Record>,
    signer: PqdsaKeyPair,
    verifier: ParsedPublicKey,
    serial: usize,
}

impl Workload {
    fn new(folder: &Path, name: &str) -> Self {
        let algorithm = match name {
            "ML-DSA-44" => &signature::ML_DSA_44_SIGNING,
            "ML-DSA-65" => &signature::ML_DSA_65_SIGNING,
            "ML-DSA-87" => &signature::ML_DSA_87_SIGNING,
            _ => panic!("unknown algorithm {name}"),
        };
        let records = read_records(&folder.join(name));
        let first = &records[0];
        let signer = PqdsaKeyPair::from_seed(algorithm, &first.seed).unwrap();
        let verifier =
            ParsedPublicKey::new(algorithm.verification_algorithm(), &first.public_key).unwrap();
        let forged = verifier.verify_sig(&records[1].message, &first.resident_signature);
        assert!(forged.is_err(), "accepted a signature of another message");
        Self {
            algorithm,
            records,
            signer,
            verifier,
            serial: 0,
        }
    }

    fn record(&self, serial: usize) -> &Record {
        &self.records[serial % self.records.len()]
    }

    fn verify_cold(&self, public_key: &[u8], message: &[u8], signature: &[u8]) {
        let key = UnparsedPublicKey::new(self.algorithm.verification_algorithm(), public_key);
        key.verify(message, signature).unwrap();
    }

    fn time_signing(&self, serials: std::ops::Range<usize>, cold: bool) -> Duration {
        let mut requests: Vec<_> = serials
            .map(|serial| {
                let mut message = [0; 32];
                message[..size_of::<usize>()].copy_from_slice(&serial.to_le_bytes());
                // Not zeros, whose pages would first be touched while the clock runs.
                let signature = vec![1; self.algorithm.signature_len()];
                (
                    self.record(if cold { serial } else { 0 }),
                    message,
                    signature,
                )
            })
            .collect();
        let elapsed = timed(&mut requests, |(record, message, signature)| {
            if cold {
                let key = PqdsaKeyPair::from_seed(self.algorithm, &record.seed).unwrap();
                key.sign(message, signature).unwrap();
            } else {
                self.signer.sign(message, signature).unwrap();
            }
        });
        for (record, message, signature) in &requests {
            self.verify_cold(&record.public_key, message, signature);
        }
        elapsed
    }

    fn time_key_generation(&self, count: usize) -> Duration {
        let mut last = None;
        let elapsed = timed(0..count, |_| {
            last = Some(PqdsaKeyPair::generate(self.algorithm).unwrap())
        });
        let key = last.unwrap();
        let mut signature = vec![0; self.algorithm.signature_len()];
        key.sign(b"", &mut signature).unwrap();
        self.verify_cold(key.public_key().as_ref(), b"", &signature);
        elapsed
    }

    fn time(&mut self, operation: &str, count: usize) -> Duration {
        let serials = self.serial..self.serial + count;
        self.serial = serials.end;
        let records = serials.clone().map(|serial| self.record(serial));
        match operation {
            "sign" => self.time_signing(serials, false),
            "sign-cold" => self.time_signing(serials, true),
            "verify" => timed(records, |record| {
                self.verifier
                    .verify_sig(&record.message, &record.resident_signature)
                    .unwrap();
            }),
            "verify-cold" => timed(records, |record| {
                self.verify_cold(&record.public_key, &record.message, &record.own_signature);
            }),
            "keygen" => self.time_key_generation(count),
            _ => panic!("unknown operation {operation}"),
        }
    }
}

fn timer_of(folder: &Path, algorithm: &str) -> Box<dyn FnMut(&str, usize) -> Duration> {
    if algorithm.starts_with("ML-KEM") {
        let workload = kem::Workload::new(folder, algorithm);
        Box::new(move |operation, count| workload.time(operation, count))
    } else {
        let mut workload = Workload::new(folder, algorithm);
        Box::new(move |operation, count| workload.time(operation, count))
    }
}

fn main() {
    let folder = std::env::args_os().nth(1).expect("usage: worker INPUTS");
    let mut timers = HashMap::new();
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let [operation, algorithm, count] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("bad order: {line}");
        };
        let timer = timers
            .entry(algorithm.to_owned())
            .or_insert_with(|| timer_of(folder.as_ref(), algorithm));
        println!("{}", timer(operation, count.parse().unwrap()).as_nanos());
    }
}
