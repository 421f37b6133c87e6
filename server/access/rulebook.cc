#include "server/access/rulebook.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status_macros.h"
#include "common/input_file.h"
#include "policy/policy_file.h"

namespace pqsign {
namespace {

std::shared_ptr<RateLimiter> LimiterFor(const Rule& rule, const Grants& old) {
  if (!rule.rate) return nullptr;
  for (const auto& grant : old) {
    if (grant->rule.name == rule.name && grant->rule.rate == rule.rate) {
      return grant->limiter;
    }
  }
  return std::make_shared<RateLimiter>(*rule.rate);
}

absl::StatusOr<KeySet> ReadKeySet(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const WipedBytes file, ReadSmallFile(path));
  ABSL_ASSIGN_OR_RETURN(KeySet keys, KeySet::Parse(AsText(file)),
                        AboutFile(path, _));
  return keys;
}

}  // namespace

absl::StatusOr<Rulebook::Source> Rulebook::SourceFor(const Issuer& issuer) {
  Source source = {issuer.audiences, nullptr, nullptr};
  if (!issuer.keys_file.empty()) {
    files_.push_back(issuer.keys_file);
    ABSL_ASSIGN_OR_RETURN(KeySet keys, ReadKeySet(issuer.keys_file));
    source.from_file = std::make_shared<KeySet>(std::move(keys));
    return source;
  }
  if (!issuer.ca_file.empty()) {
    ABSL_RETURN_IF_ERROR(InputFile::Open(issuer.ca_file).status());
  }
  const auto old = sources_.find(issuer.url);
  const bool same = old != sources_.end() && old->second.fetched != nullptr &&
                    old->second.fetched->IsFor(issuer);
  source.fetched =
      same ? old->second.fetched
           : std::make_shared<IssuerKeys>(issuer, [this] { ++generation_; });
  return source;
}

absl::Status Rulebook::Load(const std::filesystem::path& path) {
  ABSL_ASSIGN_OR_RETURN(const Policy policy, ReadPolicy(path));
  files_.clear();
  Sources sources;
  for (const Issuer& issuer : policy.issuers) {
    ABSL_ASSIGN_OR_RETURN(sources[issuer.url], SourceFor(issuer));
  }
  auto grants = std::make_shared<Grants>();
  for (const Rule& rule : policy.rules) {
    grants->push_back(
        std::make_shared<Grant>(rule, LimiterFor(rule, *grants_)));
  }
  // The old sources wait for their threads after the lock has been let go.
  const std::scoped_lock lock(mutex_);
  grants_ = std::move(grants);
  sources_.swap(sources);
  ++generation_;
  return absl::OkStatus();
}

std::shared_ptr<const Grants> Rulebook::grants() const {
  const std::scoped_lock lock(mutex_);
  return grants_;
}

absl::StatusOr<Rulebook::Trust> Rulebook::TrustIn(
    std::string_view issuer, std::string_view key_id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = sources_.find(issuer);
  if (found == sources_.end()) {
    return absl::UnauthenticatedError("no rule names the token's issuer");
  }
  const Source& source = found->second;
  Trust trust = {{.set = source.from_file}, source.audiences};
  if (source.fetched != nullptr) {
    ABSL_ASSIGN_OR_RETURN(trust.keys, source.fetched->KeysFor(key_id));
  }
  return trust;
}

bool Rulebook::AnIssuerIsFailing() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(sources_, [](const auto& entry) {
    return entry.second.fetched != nullptr && entry.second.fetched->failing();
  });
}

}  // namespace pqsign
