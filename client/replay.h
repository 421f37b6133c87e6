// Keeps what a source of bytes gives, so that a second replica can have it too.

#ifndef PQSIGN_CLIENT_REPLAY_H_
#define PQSIGN_CLIENT_REPLAY_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/limits.h"
#include "core/bytes.h"

namespace pqsign {

class Replay {
 public:
  using Sink = absl::FunctionRef<absl::Status(ByteView)>;

  // Runs `source` into `sink`. If the sink fails, the source still runs on for
  // as long as all that it gives can be kept.
  absl::Status Record(absl::FunctionRef<absl::Status(Sink)> source, Sink sink) {
    absl::Status sent;
    bool fits = true;
    const absl::Status read = source([&](ByteView piece) {
      if (sent.ok()) sent = sink(piece);
      fits = fits && piece.size() <= kMaxMessageSize - kept_.size();
      if (!fits) return sent;
      kept_ += AsText(piece);
      return absl::OkStatus();
    });
    is_whole_ = fits && read.ok();
    return read.ok() ? sent : read;
  }

  // Only then may `kept` stand for the source.
  bool is_whole() const { return is_whole_; }
  ByteView kept() const { return AsBytes(kept_); }

 private:
  std::string kept_;
  bool is_whole_ = false;
};

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_REPLAY_H_
