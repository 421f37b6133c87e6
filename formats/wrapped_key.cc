#include "formats/wrapped_key.h"

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/algorithm.h"
#include "core/bytes.h"
#include "core/kem.h"
#include "formats/envelope.h"

namespace pqsign {
namespace {

// Only the last field can hold a space, so no two sets of terms share a label.
std::string Label(const ImportTerms& terms) {
  const KeySettings& settings = terms.settings;
  return absl::StrCat(
      "pqsign-import ", terms.name, " ", terms.algorithm.name,
      terms.is_long_form ? " private_key" : " seed",
      settings.allow_deterministic ? " allow_deterministic" : "",
      settings.verify_after_sign ? " verify_after_sign" : "",
      settings.context ? " context=" + *settings.context : "");
}

}  // namespace

absl::StatusOr<std::string> WrapKey(std::string_view wrapping_key,
                                    const ImportTerms& terms, ByteView secret) {
  return Envelop(wrapping_key, Label(terms), secret);
}

absl::StatusOr<ByteView> UnwrapKey(const DecapsulationKey& wrapping_key,
                                   const ImportTerms& terms, ByteView wrapped,
                                   MutableByteView out) {
  const Algorithm& algorithm = terms.algorithm;
  const size_t size =
      terms.is_long_form ? algorithm.private_key_size : algorithm.seed_size;
  if (size == 0) {
    return absl::InvalidArgumentError(absl::StrCat(
        algorithm.name, " has no private key other than its seed"));
  }
  if (wrapped.size() != EnvelopeSize(size)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the ", algorithm.name, terms.is_long_form ? " private key" : " seed",
        " must have ", size, " bytes, which is ", EnvelopeSize(size),
        " when wrapped, not ", wrapped.size()));
  }
  const MutableByteView secret = out.first(size);
  if (OpenEnvelope(wrapping_key, Label(terms), AsText(wrapped), secret)) {
    return secret;
  }
  return absl::InvalidArgumentError(
      "the key does not unwrap: it was wrapped for another daemon, name, "
      "algorithm or settings, or it is damaged");
}

}  // namespace pqsign
