#include "server/access/key_set.h"

#include <openssl/err.h>
#include <openssl/evp.h>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <string>
#include <string_view>
#include <utility>

#define JWT_DISABLE_PICOJSON  // It reads JSON with nlohmann/json instead.

#include "absl/cleanup/cleanup.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "common/bearer.h"
#include "formats/strict_json.h"
#include "jwt-cpp/traits/nlohmann-json/traits.h"

namespace pqsign {
namespace {

using Json = nlohmann::json;
using Traits = jwt::traits::nlohmann_json;

constexpr size_t kMaxKeys = 100;
constexpr int kLeastRsaBits = 2048;

template <typename Algorithm>
KeySet::Verifier VerifierFor(const Json& jwk, const std::string& pem) {
  const Algorithm algorithm(pem);
  if (jwk.contains("alg") && StringMember(jwk, "alg") != algorithm.name()) {
    return nullptr;
  }
  // jwt-cpp's leeway for one claim would make it required, and an integer.
  const auto check_expiry = [](const auto& context, std::error_code& error) {
    if (context.current_time > context.jwt.get_expires_at()) {
      error = jwt::error::token_verification_error::token_expired;
    }
  };
  using Verifier = decltype(jwt::verify<Traits>());
  return [verifier = jwt::verify<Traits>()
                         .allow_algorithm(algorithm)
                         .leeway(kIssuerSkewSeconds)
                         .with_claim(
                             "exp", Verifier::verify_check_fn_t(check_expiry))](
             const std::string& token) {
    verifier.verify(jwt::decode<Traits>(token));
  };
}

// Null for a key that we do not use. Throws if it is malformed.
KeySet::Verifier VerifierOf(const Json& jwk) {
  const auto member = [&](const char* name) {
    return std::string(StringMember(jwk, name));
  };
  if (jwk.contains("use") && member("use") != "sig") return nullptr;
  if (member("kty") == "RSA") {
    const std::string pem = jwt::helper::create_public_key_from_rsa_components(
        member("n"), member("e"));
    const auto key = jwt::helper::load_public_key_from_string(pem);
    if (EVP_PKEY_bits(key.get()) < kLeastRsaBits) return nullptr;
    return VerifierFor<jwt::algorithm::rs256>(jwk, pem);
  }
  const std::string curve = member("crv");
  if (member("kty") != "EC" || (curve != "P-256" && curve != "P-384")) {
    return nullptr;
  }
  const std::string pem = jwt::helper::create_public_key_from_ec_components(
      curve, member("x"), member("y"));
  return curve == "P-256" ? VerifierFor<jwt::algorithm::es256>(jwk, pem)
                          : VerifierFor<jwt::algorithm::es384>(jwk, pem);
}

KeySet::Verifier VerifierOrNull(const Json& jwk) {
  const absl::Cleanup forget_errors = ERR_clear_error;
  try {
    return VerifierOf(jwk);
  } catch (const std::exception&) {
    return nullptr;
  }
}

}  // namespace

absl::StatusOr<KeySet> KeySet::Parse(std::string_view json) {
  ABSL_ASSIGN_OR_RETURN(const Json document,
                        ParseJsonObject(json, "the key set"));
  const auto keys = document.find("keys");
  if (keys == document.end() || !keys->is_array() || keys->size() > kMaxKeys) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the key set needs \"keys\", a list of at most ", kMaxKeys));
  }
  KeySet set;
  set.json_ = json;
  for (const Json& jwk : *keys) {
    if (Verifier verify = VerifierOrNull(jwk)) {
      set.keys_.push_back(
          {std::string(StringMember(jwk, "kid")), std::move(verify)});
    }
  }
  return set;
}

const KeySet::Key* KeySet::Find(std::string_view key_id) const {
  if (key_id.empty()) return keys_.size() == 1 ? keys_.data() : nullptr;
  const auto found = std::ranges::find(keys_, key_id, &Key::id);
  return found == keys_.end() ? nullptr : &*found;
}

absl::Status KeySet::Verify(std::string_view key_id,
                            std::string_view token) const {
  const auto refuse = [](std::string_view problem) {
    return absl::UnauthenticatedError(absl::StrCat("the token ", problem));
  };
  const Key* key = Find(key_id);
  if (key == nullptr)
    return refuse("names a key that its issuer does not have");
  const absl::Cleanup forget_errors = ERR_clear_error;
  try {
    key->verify(std::string(token));
    return absl::OkStatus();
  } catch (const jwt::error::token_verification_exception& error) {
    // jwt-cpp has one error for both ends of a token's life.
    return refuse(error.code() ==
                          jwt::error::token_verification_error::token_expired
                      ? "has expired, or is not valid yet"
                      : "names an algorithm that is not its key's");
  } catch (const std::exception&) {
    return refuse("has a signature that does not verify");
  }
}

absl::StatusOr<std::string> KeySetUrl(std::string_view document,
                                      std::string_view issuer) {
  ABSL_ASSIGN_OR_RETURN(const Json fields,
                        ParseJsonObject(document, "the discovery document"));
  if (StringMember(fields, "issuer") != issuer) {
    return absl::InvalidArgumentError(
        "the discovery document is another issuer's");
  }
  const std::string_view url = StringMember(fields, "jwks_uri");
  if (!url.starts_with("https://")) {
    return absl::InvalidArgumentError(
        "the discovery document has no https:// URL in jwks_uri");
  }
  return std::string(url);
}

}  // namespace pqsign
