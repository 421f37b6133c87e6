#include "bench/core/worker.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <iostream>
#include <memory>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/escaping.h"

namespace pqsign::bench {
namespace {

constexpr size_t kManyKeys = 1000;
constexpr size_t kLongMessageSize = size_t{128} * 1024;
// The first 16 bytes of SHAKE256 of that many zeros.
constexpr std::string_view kLongMessageDigest =
    "4febf1f36f9a921d2f23dad0ce4421c6";

std::vector<Record> ReadRecords(const std::string& path) {
  const std::vector<std::string> fields = ReadFields(path);
  std::vector<Record> records;
  for (size_t i = 0; i + 4 < fields.size(); i += 5) {
    records.push_back({fields[i], fields[i + 1], fields[i + 2], fields[i + 3],
                       fields[i + 4]});
  }
  return records;
}

// One contender on one algorithm.
class Workload {
 public:
  Workload(const std::string& folder, const std::string& algorithm,
           const Contender& contender)
      : records_(ReadRecords(folder + "/" + algorithm)),
        operations_(contender(algorithm, records_)) {
    Request forged;
    forged.message = AsBytes(records_.at(1).message);
    forged.signature = AsBytes(records_[0].resident_signature);
    operations_.at("verify")({&forged, 1});
    CHECK(!forged.ok) << "accepted a signature of another message";
  }

  std::chrono::nanoseconds Time(const std::string& name, size_t count) {
    std::vector<Request> requests(count);
    if (name.starts_with("sign")) return TimeSigning(name, requests);
    if (name.starts_with("verify")) return TimeVerifying(name, requests);
    if (name == "shake256") return TimeHashing(name, requests);
    const auto elapsed = Run(name, requests);
    Run("try-generated-key", std::span(requests).last(1));
    return elapsed;
  }

 private:
  std::chrono::nanoseconds Run(const std::string& name,
                               std::span<Request> requests) const {
    const Operation& operation = operations_.at(name);
    for (Request& request : requests) request.ok = false;
    const auto start = std::chrono::steady_clock::now();
    operation(requests);
    const auto elapsed = std::chrono::steady_clock::now() - start;
    CHECK(std::ranges::all_of(requests, &Request::ok)) << name << " failed";
    return elapsed;
  }

  std::chrono::nanoseconds TimeSigning(const std::string& name,
                                       std::span<Request> requests) {
    size_t keys = 1;
    if (name == "sign-cold") keys = records_.size();
    if (name == "sign-1000-keys") keys = kManyKeys;
    const size_t size = records_[0].own_signature.size();
    std::vector<uint8_t> signatures(requests.size() * size);
    std::vector<std::array<uint8_t, 32>> messages(requests.size());
    for (size_t i = 0; i < requests.size(); ++i, ++serial_) {
      std::memcpy(messages[i].data(), &serial_, sizeof serial_);
      requests[i].key = serial_ % keys;
      requests[i].message = messages[i];
      requests[i].output = std::span(signatures).subspan(i * size, size);
      requests[i].signature = requests[i].output;
    }
    const auto elapsed = Run(name, requests);
    Run(keys == 1 ? "verify" : "verify-cold", requests);
    return elapsed;
  }

  std::chrono::nanoseconds TimeVerifying(const std::string& name,
                                         std::span<Request> requests) {
    const bool cold = name == "verify-cold";
    for (Request& request : requests) {
      const size_t index = serial_++ % records_.size();
      const Record& record = records_[index];
      request.key = cold ? index : 0;
      request.message = AsBytes(record.message);
      request.signature =
          AsBytes(cold ? record.own_signature : record.resident_signature);
    }
    return Run(name, requests);
  }

  std::chrono::nanoseconds TimeHashing(const std::string& name,
                                       std::span<Request> requests) const {
    const std::vector<uint8_t> message(kLongMessageSize);
    std::array<uint8_t, kLongMessageDigest.size() / 2> digest = {};
    for (Request& request : requests) {
      request.message = message;
      request.output = digest;
    }
    const auto elapsed = Run(name, requests);
    CHECK_EQ(absl::BytesToHexString(AsText(digest)), kLongMessageDigest);
    return elapsed;
  }

  const std::vector<Record> records_;
  const Operations operations_;
  uint64_t serial_ = 0;
};

}  // namespace

std::vector<std::string> ReadFields(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::vector<std::string> fields;
  do {
    uint32_t size = 0;
    file.read(reinterpret_cast<char*>(&size), sizeof size);
    std::string& field = fields.emplace_back(size, '\0');
    CHECK(file.read(field.data(), size)) << "unreadable inputs";
  } while (file.peek() != std::ifstream::traits_type::eof());
  return fields;
}

Timer SignatureTimer(const std::string& inputs_folder,
                     const std::string& algorithm, const Contender& contender) {
  return std::bind_front(
      &Workload::Time,
      std::make_shared<Workload>(inputs_folder, algorithm, contender));
}

void Serve(const std::function<Timer(const std::string& algorithm)>& timer_of) {
  std::map<std::string, Timer> timers;
  std::string operation;
  std::string algorithm;
  size_t count = 0;
  while (std::cin >> operation >> algorithm >> count) {
    Timer& timer = timers[algorithm];
    if (!timer) timer = timer_of(algorithm);
    std::cout << timer(operation, count).count() << '\n' << std::flush;
  }
}

}  // namespace pqsign::bench
