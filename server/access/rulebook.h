// The policy in force, and the keys of the issuers that it names.

#ifndef PQSIGN_SERVER_ACCESS_RULEBOOK_H_
#define PQSIGN_SERVER_ACCESS_RULEBOOK_H_

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "policy/policy.h"
#include "server/access/issuer_keys.h"
#include "server/access/principal.h"

namespace pqsign {

// It starts with no rules. One thread at a time may call Load and files; the
// rest is thread-safe.
class Rulebook {
 public:
  struct Trust {
    TrustedKeys keys;
    std::vector<std::string> audiences;
  };

  // If it fails, nothing has changed. A rule keeps what it has used of its rate
  // unless its name or rate changes, and an issuer keeps its fetched keys.
  absl::Status Load(const std::filesystem::path& path);

  // The issuers' key files that the last Load read, or tried to.
  const std::vector<std::filesystem::path>& files() const { return files_; }

  // Grows after each change of the rules or of an issuer's keys. Read it before
  // the things that it stands for.
  uint64_t generation() const { return generation_.load(); }

  std::shared_ptr<const Grants> grants() const;

  // Fails with Unauthenticated unless a rule names the issuer, or as
  // IssuerKeys::KeysFor does.
  absl::StatusOr<Trust> TrustIn(std::string_view issuer,
                                std::string_view key_id) const;

  bool AnIssuerIsFailing() const;

 private:
  struct Source {
    std::vector<std::string> audiences;
    std::shared_ptr<const KeySet> from_file;  // One of these two is set.
    std::shared_ptr<IssuerKeys> fetched;
  };
  using Sources = std::map<std::string, Source, std::less<>>;

  absl::StatusOr<Source> SourceFor(const Issuer& issuer);

  std::vector<std::filesystem::path> files_;
  std::atomic<uint64_t> generation_ = 0;

  mutable std::mutex mutex_;
  std::shared_ptr<const Grants> grants_ = std::make_shared<Grants>();
  Sources sources_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_ACCESS_RULEBOOK_H_
