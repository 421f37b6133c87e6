// Reduces a message of any size to a few bytes that stand for it.

#ifndef PQSIGN_CORE_MESSAGE_HASHER_H_
#define PQSIGN_CORE_MESSAGE_HASHER_H_

#include <memory>

#include "absl/status/statusor.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "core/message.h"

namespace pqsign {

// Takes a message in pieces, in constant memory, and gives its mu or, for an
// algorithm that has an own_prehash, that digest. Signing or verifying the
// result is the same as signing or verifying the message.
class MessageHasher {
 public:
  // Fails if the context is too long, or the algorithm takes none. Keeps no
  // reference to either argument.
  static absl::StatusOr<MessageHasher> Create(const VerifyingKey& key,
                                              ByteView context = {});

  MessageHasher(MessageHasher&& other) noexcept;
  MessageHasher& operator=(MessageHasher&& other) noexcept;
  ~MessageHasher();

  void Update(ByteView piece);

  // Stands for the pieces so far. It borrows from this hasher, and changes with
  // the next call of Finish.
  Message Finish();

 private:
  struct State;

  explicit MessageHasher(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace pqsign

#endif  // PQSIGN_CORE_MESSAGE_HASHER_H_
