// The C++ side of the protocol in bench/README.md: reads orders, prepares their
// inputs, times a contender on them and checks what it produced.

#ifndef PQSIGN_BENCH_CORE_WORKER_H_
#define PQSIGN_BENCH_CORE_WORKER_H_

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/bytes.h"

namespace pqsign::bench {

// One record of the file that inputs.py writes.
struct Record {
  std::string seed;
  std::string public_key;
  std::string message;
  std::string own_signature;
  std::string resident_signature;  // By the first record's key.
};

struct Request {
  size_t key = 0;  // Which record's key to use.
  ByteView message;
  MutableByteView output;  // For a signature or digest.
  ByteView signature;
  bool ok = false;  // The result.
};

using Operation = std::function<void(std::span<Request>)>;
using Operations = std::map<std::string, Operation>;

// Gives a contender's operations on one algorithm. `records` outlive them.
using Contender = std::function<Operations(const std::string& algorithm,
                                           std::span<const Record> records)>;

// An operation that takes its requests one at a time.
template <class Function>
Operation OneByOne(const Function& function) {
  return [function](std::span<Request> requests) {
    for (Request& request : requests) request.ok = function(request);
  };
}

// The fields of a file of inputs.
std::vector<std::string> ReadFields(const std::string& path);

// Times `count` operations of one algorithm. Aborts on a wrong output.
using Timer = std::function<std::chrono::nanoseconds(
    const std::string& operation, size_t count)>;

Timer SignatureTimer(const std::string& inputs_folder,
                     const std::string& algorithm, const Contender& contender);

// Obeys standard input until it ends. Asks once for each algorithm's timer.
void Serve(const std::function<Timer(const std::string& algorithm)>& timer_of);

}  // namespace pqsign::bench

#endif  // PQSIGN_BENCH_CORE_WORKER_H_
