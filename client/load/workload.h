// The requests of a load test, and the checks on their answers. Items are
// numbered, and an item's number decides its key and its message.

#ifndef PQSIGN_CLIENT_LOAD_WORKLOAD_H_
#define PQSIGN_CLIENT_LOAD_WORKLOAD_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/client.h"
#include "client/load/settings.h"
#include "client/load/tally.h"

namespace pqsign::load {

// Immutable once prepared, so any number of threads may use it.
class Workload {
 public:
  // Makes the keys that are missing, and the signatures to be verified.
  static absl::StatusOr<Workload> Prepare(const Settings& settings);

  // Over keys that exist, and with no signatures to be verified.
  Workload(const Settings& settings, std::vector<v1::Key> keys);

  // Spreads the operations evenly through the calls.
  Operation OperationOf(uint64_t call) const;

  void Fill(uint64_t item, v1::SignRequest& request) const;
  void Fill(uint64_t item, v1::VerifyRequest& request) const;
  void Fill(uint64_t item, v1::KeyGenRequest& request) const;

  // Each counts one answer as good or wrong.
  void Judge(uint64_t item, const v1::SignResponse& answer,
             Counts& counts) const;
  static void Judge(uint64_t item, const v1::VerifyResponse& answer,
                    Counts& counts);
  static void Judge(uint64_t item, const v1::KeyGenResponse& answer,
                    Counts& counts);

 private:
  absl::Status PrepareSignatures(const Client& client);

  const v1::Key& KeyOf(uint64_t item) const;
  std::string MessageOf(uint64_t item) const;

  Settings settings_;
  std::string new_key_prefix_;  // Differs from run to run.
  std::vector<v1::Key> keys_;
  std::vector<std::string> signatures_;  // Of the first items.
};

}  // namespace pqsign::load

#endif  // PQSIGN_CLIENT_LOAD_WORKLOAD_H_
