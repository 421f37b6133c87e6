// Answers each line of input with a line of JSON.
//
//   list                                 the back ends, and each scheme's sizes
//   sample SCHEME COUNT                  each signature's attempts and length
//   memory BACKEND SCHEME OPERATION      bytes of stack, and of key
//   time BACKEND SCHEME OPERATION COUNT  nanoseconds of processor time
//
// To be timed, a SCHEME may also be two halves, as in ML-DSA-65+Ed25519.

#include <array>
#include <cstdint>
#include <cstring>
#include <ctime>
#include <iostream>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/str_split.h"
#include "bench/papers/operations.h"
#include "core/signature.h"
#include "core/testing/painted_stack.h"
#include "nlohmann/json.hpp"

namespace pqsign::bench {
namespace {

using Json = nlohmann::json;

template <class T = std::string>
T Read() {
  T word = {};
  CHECK(std::cin >> word);
  return word;
}

Json List() {
  Json list;
  for (const Backend backend : Backend::Supported()) {
    list["backends"].push_back(backend.name());
  }
  for (const Algorithm& algorithm : Algorithms()) {
    list["sizes"][std::string(algorithm.name)] = {
        {"public key", algorithm.public_key_size},
        {"private key", algorithm.private_key_size},
        {"signature", algorithm.signature_size},
        {"ciphertext", algorithm.ciphertext_size}};
  }
  return list;
}

// Seeds are counters and signing is deterministic, so every run agrees.
Json Sample() {
  constexpr int kSignaturesPerKey = 50;
  const Algorithm& algorithm = *FindAlgorithm(Read()).value();
  const int count = Read<int>();
  std::vector<uint8_t> seed(algorithm.seed_size);
  std::vector<uint8_t> buffer(algorithm.signature_size);
  std::array<uint8_t, SigningKey::kStorageSize> storage;
  Json sample;
  for (int first = 0; first < count; first += kSignaturesPerKey) {
    std::memcpy(seed.data(), &first, sizeof(first));
    const SigningKey key =
        SigningKey::FromSeed(algorithm, seed, storage).value();
    for (int i = first; i < count && i < first + kSignaturesPerKey; ++i) {
      const std::string text = std::to_string(i);
      SignJob job = {&key, Message::Pure(AsBytes(text)).value(),
                     Randomness::Deterministic(), buffer};
      SignBatch({&job, 1});
      CHECK_OK(job.status);
      CHECK(Verify(key.verifying_key(), job.message, job.signature));
      sample["attempts"].push_back(job.report.attempts);
      sample["lengths"].push_back(job.signature.size());
    }
  }
  return sample;
}

Operations Prepare(Backend backend, const std::string& scheme) {
  const std::pair<std::string, std::string> halves =
      absl::StrSplit(scheme, '+');
  Operations ours = OperationsOf(*FindAlgorithm(halves.first).value(), backend);
  if (halves.second.empty()) return ours;
  Operations both = ClassicalOperations(halves.second);
  for (auto& [name, operation] : both) {
    operation.run = [first = ours.at(name).run, second = operation.run] {
      first();
      second();
    };
  }
  return both;
}

// Unlike the wall clock, it leaves out other processes on this core.
int64_t ProcessorNanoseconds() {
  timespec now = {};
  CHECK_EQ(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now), 0);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

class Worker {
 public:
  Json Answer(const std::string& command) {
    if (command == "list") return List();
    if (command == "sample") return Sample();
    const Operation& operation = ReadOperation();
    if (command == "memory") {
      operation.run();  // The first call may also bind library functions.
      return {StackLeftBy(operation.run).size(), operation.key_memory};
    }
    CHECK_EQ(command, "time");
    const int count = Read<int>();
    const int64_t start = ProcessorNanoseconds();
    for (int i = 0; i < count; ++i) operation.run();
    return ProcessorNanoseconds() - start;
  }

 private:
  const Operation& ReadOperation() {
    const std::string backend = Read();
    const std::string scheme = Read();
    Operations& operations = prepared_[{backend, scheme}];
    if (operations.empty()) {
      operations = Prepare(Backend::Find(backend).value(), scheme);
    }
    return operations.at(Read());
  }

  std::map<std::pair<std::string, std::string>, Operations> prepared_;
};

}  // namespace
}  // namespace pqsign::bench

int main() {
  pqsign::bench::Worker worker;
  for (std::string command; std::cin >> command;) {
    std::cout << worker.Answer(command) << '\n' << std::flush;
  }
}
