#include "client/load/workload.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "absl/random/random.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "common/algorithm_use.h"
#include "core/message.h"
#include "core/signature.h"

namespace pqsign::load {
namespace {

// So that neighbours in a batch of verifications differ.
constexpr size_t kLeastSignatures = 64;

// The fractional part of n times the golden ratio. Any stretch of n covers
// [0, 1) evenly, and has no period that could keep step with the keys.
double Spread(uint64_t n) {
  return static_cast<double>((n * 0x9E3779B97F4A7C15U) >> 11U) * 0x1p-53;
}

void CountChecked(bool right, Counts& counts) {
  ++counts.checked;
  ++(right ? counts.items_ok : counts.wrong);
}

absl::StatusOr<std::vector<v1::Key>> FindOrMakeKeys(const Client& client,
                                                    const Settings& settings) {
  std::vector<v1::Key> keys;
  if (settings.mix[kKeyGen] == 1) return keys;
  v1::KeyGenRequest request;
  request.set_algorithm(settings.algorithm->name);
  for (size_t i = 0; i < settings.keys; ++i) {
    request.set_name(absl::StrCat(settings.key_prefix, "-",
                                  settings.algorithm->name, "-", i));
    absl::StatusOr<v1::Key> key = client.GetKey(request.name());
    if (absl::IsNotFound(key.status())) key = client.KeyGen(request);
    // Another load generator may have got there in between.
    if (absl::IsAlreadyExists(key.status()))
      key = client.GetKey(request.name());
    if (!key.ok()) return key.status();
    if (key->algorithm() != settings.algorithm->name) {
      return absl::FailedPreconditionError(
          absl::StrCat("the key ", key->name(), " is for ", key->algorithm(),
                       ": choose another --key-prefix"));
    }
    keys.push_back(*std::move(key));
  }
  return keys;
}

}  // namespace

Workload::Workload(const Settings& settings, std::vector<v1::Key> keys)
    : settings_(settings),
      new_key_prefix_(absl::StrCat(
          settings.key_prefix, "-new-",
          absl::Hex(absl::Uniform<uint64_t>(absl::BitGen())), "-")),
      keys_(std::move(keys)) {}

absl::StatusOr<Workload> Workload::Prepare(const Settings& settings) {
  const Algorithm& algorithm = *settings.algorithm;
  if (algorithm.kind == Algorithm::Kind::kKem && settings.mix[kKeyGen] != 1) {
    return absl::InvalidArgumentError(absl::StrCat(
        algorithm.name, " does not sign, so its only load is keygen"));
  }
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(settings.daemon));
  ABSL_RETURN_IF_ERROR(client.CheckHealth());
  ABSL_ASSIGN_OR_RETURN(const auto offered, client.ListAlgorithms());
  const bool allowed =
      std::ranges::any_of(offered.algorithms(), [&](const v1::Algorithm& row) {
        return row.name() == algorithm.name && row.allowed();
      });
  ABSL_RETURN_IF_ERROR(CheckExperimental(algorithm, allowed, "pqsignd"));
  ABSL_ASSIGN_OR_RETURN(auto keys, FindOrMakeKeys(client, settings));
  Workload workload(settings, std::move(keys));
  if (settings.mix[kVerify] > 0) {
    ABSL_RETURN_IF_ERROR(workload.PrepareSignatures(client));
  }
  return workload;
}

absl::Status Workload::PrepareSignatures(const Client& client) {
  const size_t kinds = keys_.size() * settings_.message_sizes.size();
  const size_t count = (kLeastSignatures + kinds - 1) / kinds * kinds;
  for (uint64_t item = 0; item < count; ++item) {
    v1::SignRequest request;
    Fill(item, request);
    ABSL_ASSIGN_OR_RETURN(const auto response, client.Sign(request));
    signatures_.push_back(response.signature());
  }
  return absl::OkStatus();
}

Operation Workload::OperationOf(uint64_t call) const {
  double place = Spread(call);
  Operation last = kSign;
  for (const Operation operation : kOperations) {
    if (settings_.mix[operation] == 0) continue;
    last = operation;
    place -= settings_.mix[operation];
    if (place < 0) break;
  }
  return last;
}

const v1::Key& Workload::KeyOf(uint64_t item) const {
  return keys_[item % keys_.size()];
}

// Starts with the item's number, so that an answer in the wrong place is wrong.
std::string Workload::MessageOf(uint64_t item) const {
  const std::vector<size_t>& sizes = settings_.message_sizes;
  const uint64_t round = item / keys_.size();
  std::string message(sizes[(item % keys_.size() + round) % sizes.size()], 'm');
  std::memcpy(message.data(), &item, std::min(message.size(), sizeof(item)));
  return message;
}

void Workload::Fill(uint64_t item, v1::SignRequest& request) const {
  request.set_key(KeyOf(item).name());
  request.set_version(KeyOf(item).version());
  request.set_message(MessageOf(item));
}

void Workload::Fill(uint64_t item, v1::VerifyRequest& request) const {
  item %= signatures_.size();
  request.set_key(KeyOf(item).name());
  request.set_message(MessageOf(item));
  request.set_signature(signatures_[item]);
}

void Workload::Fill(uint64_t item, v1::KeyGenRequest& request) const {
  request.set_name(absl::StrCat(new_key_prefix_, item));
  request.set_algorithm(settings_.algorithm->name);
}

void Workload::Judge(uint64_t item, const v1::SignResponse& answer,
                     Counts& counts) const {
  if (100 * Spread(item) >= settings_.check_percent) {
    ++counts.items_ok;
    return;
  }
  // Expanded afresh: to keep every key expanded could take gigabytes.
  const absl::StatusOr<VerifyingKey> key = ToVerifyingKey(KeyOf(item));
  const std::string message = MessageOf(item);
  CountChecked(key.ok() && Verify(*key, *Message::Pure(AsBytes(message)),
                                  AsBytes(answer.signature())),
               counts);
}

void Workload::Judge(uint64_t /*item*/, const v1::VerifyResponse& answer,
                     Counts& counts) {
  CountChecked(answer.valid(), counts);
}

void Workload::Judge(uint64_t /*item*/, const v1::KeyGenResponse& /*answer*/,
                     Counts& counts) {
  ++counts.items_ok;
}

}  // namespace pqsign::load
