#include "server/access/issuer_keys.h"

#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

#include "absl/log/log.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "common/bearer.h"
#include "common/https.h"

namespace pqsign {
namespace {

// docs/access.md states these.
constexpr absl::Duration kRefresh = absl::Minutes(5);
constexpr absl::Duration kRetry = absl::Seconds(30);
// Strangers can ask for a fetch, but for no more than one in this time.
constexpr absl::Duration kLeastGap = absl::Seconds(3);
// Whoever can cut us off from the issuer cannot keep a revoked key for ever.
constexpr absl::Duration kLongestOutage = absl::Hours(24);

}  // namespace

IssuerKeys::IssuerKeys(const Issuer& issuer, std::function<void()> on_change)
    : url_(issuer.url),
      ca_file_(issuer.ca_file),
      on_change_(std::move(on_change)),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

absl::StatusOr<TrustedKeys> IssuerKeys::KeysFor(std::string_view key_id) {
  const std::scoped_lock lock(mutex_);
  const absl::Duration age = absl::Now() - fetched_;
  if (age >= kLongestOutage || !keys_->Has(key_id)) {
    wanted_ = true;
    wake_.notify_one();
    if (age >= kLeastGap) {
      return absl::UnavailableError(absl::StrCat(
          kAwaitingIssuer,
          failing_ ? ", which it cannot fetch: see its log" : ": try again"));
    }
  }
  return TrustedKeys{keys_, fetched_ + kLongestOutage};
}

bool IssuerKeys::failing() const {
  const std::scoped_lock lock(mutex_);
  return failing_;
}

absl::StatusOr<KeySet> IssuerKeys::Fetch(const std::stop_token& stop) const {
  const std::filesystem::path roots =
      ca_file_.empty() ? SystemRoots() : ca_file_;
  ABSL_ASSIGN_OR_RETURN(
      const std::string document,
      HttpsGet(absl::StrCat(absl::StripSuffix(url_, "/"),
                            "/.well-known/openid-configuration"),
               roots, stop));
  ABSL_ASSIGN_OR_RETURN(const std::string url, KeySetUrl(document, url_));
  ABSL_ASSIGN_OR_RETURN(const std::string json, HttpsGet(url, roots, stop));
  return KeySet::Parse(json);
}

void IssuerKeys::Keep(absl::StatusOr<KeySet> fetched) {
  std::unique_lock lock(mutex_);
  const bool was_failing = std::exchange(failing_, !fetched.ok());
  if (!fetched.ok()) {
    lock.unlock();
    LOG_IF(ERROR, !was_failing) << "Cannot fetch the keys of " << url_
                                << ", so any earlier ones stay in force: "
                                << fetched.status().message();
    return;
  }
  const bool changed = keys_ == nullptr || *keys_ != *fetched;
  const bool none = fetched->empty();
  keys_ = std::make_shared<KeySet>(*std::move(fetched));
  fetched_ = absl::Now();
  lock.unlock();
  if (changed) on_change_();
  LOG_IF(INFO, changed || was_failing)
      << "Fetched the keys of " << url_
      << (none ? ", but none is for RS256, ES256 or ES384" : "");
}

void IssuerKeys::Run(const std::stop_token& stop) {
  while (true) {
    absl::StatusOr<KeySet> fetched = Fetch(stop);
    if (stop.stop_requested()) return;
    Keep(std::move(fetched));

    std::unique_lock lock(mutex_);
    wake_.wait_for(lock, stop, absl::ToChronoSeconds(kLeastGap),
                   [] { return false; });
    wake_.wait_for(lock, stop,
                   absl::ToChronoSeconds(failing_ ? kRetry : kRefresh),
                   [this] { return wanted_; });
    if (stop.stop_requested()) return;
    wanted_ = false;
  }
}

}  // namespace pqsign
