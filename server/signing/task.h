// What the signing engine is asked to do. A unary call is a task of one
// operation, a batch a task of many, and an upload a series of tasks.

#ifndef PQSIGN_SERVER_SIGNING_TASK_H_
#define PQSIGN_SERVER_SIGNING_TASK_H_

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "absl/status/status.h"
#include "core/algorithm.h"
#include "core/bytes.h"
#include "core/message.h"
#include "core/message_hasher.h"
#include "server/queue/caller.h"

namespace pqsign {

struct SignStep {
  Message message;
  std::string* signature = nullptr;  // Receives the signature.
  Mu mu = {};                        // A result too.
  // The message is from a HashStep, which has shown the context to the key.
  bool was_uploaded = false;
};

struct VerifyStep {
  Message message;
  ByteView signature;
  bool valid = false;  // The result.

  // The engine's notes, if no version is named.
  bool has_other_versions = false;
  std::optional<uint32_t> last_tried = std::nullopt;  // From the newest down.
};

// Feeds one piece of an upload to `hasher`, first starting it with the key and
// `context` if it is empty.
struct HashStep {
  std::optional<MessageHasher>* hasher = nullptr;
  ByteView context = {};
  ByteView piece = {};
};

// These two write their results to the strings that they point to.
struct EncapsulateStep {
  std::string* ciphertext = nullptr;
  std::string* shared_secret = nullptr;
};

struct DecapsulateStep {
  ByteView ciphertext;
  std::string* shared_secret = nullptr;
};

class Task;

// It borrows all its bytes.
struct Operation {
  // The kind of key that the step needs.
  Algorithm::Kind kind() const {
    return std::holds_alternative<EncapsulateStep>(step) ||
                   std::holds_alternative<DecapsulateStep>(step)
               ? Algorithm::Kind::kKem
               : Algorithm::Kind::kSignature;
  }

  std::variant<SignStep, VerifyStep, HashStep, EncapsulateStep, DecapsulateStep>
      step;
  size_t bytes_to_hash = 0;
  bool deterministic = false;

  // The name of a stored key or, only to verify or encapsulate, a public key
  // and `algorithm`.
  std::string_view key_name;
  ByteView public_key;

  // If given, these must be the stored key's. On success they are set to it.
  uint32_t version = 0;
  const Algorithm* algorithm = nullptr;

  // An operation that has failed already is skipped.
  absl::Status status;

  // Set by the engine.
  Task* task = nullptr;
  bool needs_store = false;
};

class Task {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Task(const Caller& caller) : caller_(caller) {}

  // Called once, on any thread, when every operation has its result.
  virtual void Done() = 0;

 protected:
  ~Task() = default;

 private:
  friend class Engine;
  friend class Worker;

  const Caller& caller_;
  Clock::time_point submitted_;
  std::atomic<size_t> unfinished_ = 0;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_SIGNING_TASK_H_
