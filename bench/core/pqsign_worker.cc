// Our core as a contender, through its public API alone.
//
//   pqsign_worker                  lists the back ends that this CPU runs
//   pqsign_worker BACKEND INPUTS   obeys the protocol in bench/README.md

#include <array>
#include <deque>
#include <functional>
#include <iostream>
#include <memory>
#include <optional>

#include "absl/log/check.h"
#include "bench/core/kem_workload.h"
#include "bench/core/worker.h"
#include "core/secret.h"
#include "core/shake.h"
#include "core/signature.h"

namespace pqsign::bench {
namespace {

constexpr size_t kBatchSize = 64;

// A signing key, and the storage that it borrows.
struct HeldKey {
  HeldKey(const Algorithm& algorithm, ByteView seed, Backend backend)
      : key(SigningKey::FromSeed(algorithm, seed, storage, backend).value()) {}

  std::array<uint8_t, SigningKey::kStorageSize> storage;
  SigningKey key;
};

Message MessageOf(const Request& request) {
  return Message::Pure(request.message).value();
}

SignJob JobFor(const SigningKey& key, const Request& request) {
  return {
      .key = &key, .message = MessageOf(request), .signature = request.output};
}

bool SignOne(const SigningKey& key, const Request& request) {
  SignJob job = JobFor(key, request);
  SignBatch({&job, 1});
  return job.status.ok();
}

class Core {
 public:
  Core(const Algorithm& algorithm, Backend backend,
       std::span<const Record> records)
      : algorithm_(algorithm),
        backend_(backend),
        records_(records),
        verifying_key_(ParsePublicKey(0)) {
    for (const Record& record : records) {
      keys_.emplace_back(algorithm, AsBytes(record.seed), backend);
    }
  }

  bool SignResident(const Request& request) const {
    return SignOne(keys_[request.key].key, request);
  }

  bool SignCold(const Request& request) const {
    const ByteView seed = AsBytes(records_[request.key].seed);
    return SignOne(HeldKey(algorithm_, seed, backend_).key, request);
  }

  void SignBatches(std::span<Request> requests) const {
    CHECK_EQ(requests.size() % kBatchSize, 0U);
    std::array<SignJob, kBatchSize> jobs;
    for (; !requests.empty(); requests = requests.subspan(kBatchSize)) {
      for (size_t i = 0; i < kBatchSize; ++i) {
        jobs[i] = JobFor(keys_[requests[i].key].key, requests[i]);
      }
      SignBatch(jobs);
      for (size_t i = 0; i < kBatchSize; ++i) {
        requests[i].ok = jobs[i].status.ok();
      }
    }
  }

  bool VerifyResident(const Request& request) const {
    return Verify(verifying_key_, MessageOf(request), request.signature);
  }

  bool VerifyCold(const Request& request) const {
    return Verify(ParsePublicKey(request.key), MessageOf(request),
                  request.signature);
  }

  void VerifyBatches(std::span<Request> requests) const {
    CHECK_EQ(requests.size() % kBatchSize, 0U);
    std::array<VerifyJob, kBatchSize> jobs;
    for (; !requests.empty(); requests = requests.subspan(kBatchSize)) {
      for (size_t i = 0; i < kBatchSize; ++i) {
        jobs[i] = {.key = &verifying_key_,
                   .message = MessageOf(requests[i]),
                   .signature = requests[i].signature};
      }
      VerifyBatch(jobs);
      for (size_t i = 0; i < kBatchSize; ++i) requests[i].ok = jobs[i].valid;
    }
  }

  bool GenerateKey(const Request&) {
    std::array<uint8_t, 32> seed;
    FillRandom(seed);
    generated_.emplace(algorithm_, seed, backend_);
    Wipe(seed);
    return true;
  }

  bool TryGeneratedKey(const Request&) const {
    const SigningKey& key = generated_.value().key;
    return Verify(key.verifying_key(), {}, AsBytes(Sign(key, {}).value()));
  }

  bool Hash(const Request& request) const {
    Shake::Shake256(backend_).Absorb(request.message).Squeeze(request.output);
    return true;
  }

 private:
  VerifyingKey ParsePublicKey(size_t key) const {
    const ByteView encoded = AsBytes(records_[key].public_key);
    return VerifyingKey::Parse(algorithm_, encoded, backend_).value();
  }

  const Algorithm& algorithm_;
  Backend backend_;
  std::span<const Record> records_;
  VerifyingKey verifying_key_;
  std::deque<HeldKey> keys_;
  std::optional<HeldKey> generated_;
};

Operations OperationsOf(Backend backend, const std::string& algorithm,
                        std::span<const Record> records) {
  const auto core = std::make_shared<Core>(*FindAlgorithm(algorithm).value(),
                                           backend, records);
  const auto each = [&](auto method) {
    return OneByOne(std::bind_front(method, core));
  };
  return {
      {"sign", each(&Core::SignResident)},
      {"sign-1000-keys", each(&Core::SignResident)},
      {"sign-batch", std::bind_front(&Core::SignBatches, core)},
      {"sign-cold", each(&Core::SignCold)},
      {"verify", each(&Core::VerifyResident)},
      {"verify-batch", std::bind_front(&Core::VerifyBatches, core)},
      {"verify-cold", each(&Core::VerifyCold)},
      {"keygen", each(&Core::GenerateKey)},
      {"try-generated-key", each(&Core::TryGeneratedKey)},
      {"shake256", each(&Core::Hash)},
  };
}

Timer TimerOf(Backend backend, const std::string& inputs,
              const std::string& name) {
  const Algorithm& algorithm = *FindAlgorithm(name).value();
  if (algorithm.kind == Algorithm::Kind::kKem) {
    return std::bind_front(&KemWorkload::Time, std::make_shared<KemWorkload>(
                                                   inputs, algorithm, backend));
  }
  return SignatureTimer(inputs, name, std::bind_front(OperationsOf, backend));
}

}  // namespace
}  // namespace pqsign::bench

int main(int argc, char** argv) {
  using pqsign::Backend;
  if (argc == 1) {
    for (Backend backend : Backend::Supported()) {
      std::cout << backend.name() << '\n';
    }
    return 0;
  }
  QCHECK_EQ(argc, 3) << "usage: pqsign_worker [BACKEND INPUTS]";
  pqsign::bench::Serve(std::bind_front(
      pqsign::bench::TimerOf, Backend::Find(argv[1]).value(), argv[2]));
}
