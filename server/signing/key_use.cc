#include "server/signing/key_use.h"

#include <string>
#include <variant>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/algorithm_kind.h"
#include "core/bytes.h"
#include "server/keys/key_info.h"
#include "server/signing/task.h"

namespace pqsign {
namespace {

absl::Status CheckBinding(const KeyInfo& key, const std::string& bound,
                          const Operation& operation) {
  const auto refuse = [&](const char* what) {
    return absl::FailedPreconditionError(
        absl::StrCat("key \"", key.name, "\" is bound to the context \"",
                     absl::CHexEscape(bound), "\", and so ", what));
  };
  const auto check = [&](ByteView context) {
    return AsText(context) == bound ? absl::OkStatus()
                                    : refuse("takes no other");
  };
  if (const auto* sign = std::get_if<SignStep>(&operation.step)) {
    if (sign->was_uploaded) return absl::OkStatus();
    return sign->message.is_mu() ? refuse("signs no mu: use SignChunked")
                                 : check(sign->message.context());
  }
  if (const auto* hash = std::get_if<HashStep>(&operation.step)) {
    return hash->hasher->has_value() ? absl::OkStatus() : check(hash->context);
  }
  // Anyone with the public key can verify a mu, so refusing would guard
  // nothing.
  const Message& message = std::get<VerifyStep>(operation.step).message;
  return message.is_mu() ? absl::OkStatus() : check(message.context());
}

}  // namespace

absl::Status CheckUse(const KeyInfo& key, const Operation& operation) {
  if (operation.algorithm != nullptr && operation.algorithm != key.algorithm) {
    return absl::InvalidArgumentError(
        absl::StrCat("the algorithm of key \"", key.name, "\" is ",
                     key.algorithm->name, ", not ", operation.algorithm->name));
  }
  ABSL_RETURN_IF_ERROR(CheckKind(*key.algorithm, operation.kind()));
  // With the wrong version it would give a wrong secret, and no error.
  if (std::holds_alternative<DecapsulateStep>(operation.step) &&
      operation.version == kNewestVersion && key.version > 1) {
    return absl::InvalidArgumentError(absl::StrCat(
        "key \"", key.name, "\" has ", key.version,
        " versions, and a ciphertext does not say which it is for: give "
        "`version`, or the CLI's --key-version"));
  }
  if (operation.deterministic && !key.settings.allow_deterministic) {
    return absl::FailedPreconditionError(absl::StrCat(
        "key \"", key.name,
        "\" does not allow deterministic signing: it was made without "
        "allow_deterministic"));
  }
  return key.settings.context
             ? CheckBinding(key, *key.settings.context, operation)
             : absl::OkStatus();
}

}  // namespace pqsign
