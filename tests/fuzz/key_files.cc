// The files and messages that hold keys: PEM, DER, shares, the seal key and
// wrapped keys.

#include <openssl/nid.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "formats/custody.h"
#include "formats/pem.h"
#include "formats/pki/asn1.h"
#include "formats/pki/signer.h"
#include "formats/private_key.h"
#include "formats/public_key.h"
#include "formats/seal_key.h"
#include "formats/share.h"
#include "formats/wrapped_key.h"
#include "tests/fuzz/keys.h"
#include "tests/fuzz/target.h"

namespace pqsign::fuzz {
namespace {

using Secret = std::array<uint8_t, kCustodySecretSize>;
using pki::Element;
using pki::OctetString;
using pki::Primitive;
using pki::Sequence;

bool Blocks(std::string_view file) {
  const auto blocks = DecodeBlocks(AsBytes(file));
  if (!Accepted(blocks)) return false;
  CHECK(!blocks->empty());
  for (const PemBlock& block : *blocks) {
    const std::string again = EncodePem(kPublicKeyLabel, block.der);
    CHECK(DecodeOneBlock(AsBytes(again), {kPublicKeyLabel}).value().der ==
          block.der);
  }
  return true;
}

bool PublicKey(std::string_view file) {
  const auto key = DecodePublicKey(AsBytes(file));
  if (!Accepted(key)) return false;
  const std::string pem = PublicKeyToPem(*key->algorithm, AsBytes(key->raw));
  const EncodedPublicKey again = DecodePublicKey(AsBytes(pem)).value();
  CHECK(again.algorithm == key->algorithm && again.raw == key->raw);
  Accepted(ParsePublicKey(AsBytes(file)));
  return true;
}

// Its raw form is the same key.
bool PrivateKey(std::string_view file) {
  const auto key = ParsePrivateKey(AsBytes(file));
  if (!Accepted(key)) return false;
  CHECK_NE(key->seed.empty(), key->expanded.empty());
  const WipedBytes& raw = key->seed.empty() ? key->expanded : key->seed;
  CHECK(ParseRawPrivateKey(*key->algorithm, raw).value().public_key ==
        key->public_key);
  return true;
}

std::string Pkcs8(const Algorithm& algorithm, std::string_view key,
                  std::string_view rest = "") {
  return Sequence({pki::Integer(rest.empty() ? 0 : 1),
                   pki::AlgorithmIdentifier(algorithm), OctetString(key),
                   rest});
}

std::vector<std::string> PrivateKeys() {
  std::vector<std::string> files;
  for (const char* name : {"ML-DSA-44", "ML-KEM-512"}) {
    const Algorithm& algorithm = Named(name);
    const FixedKey key(algorithm);
    const std::string seed = SeedOf(algorithm);
    const std::string long_form = OctetString(key.LongForm());
    const std::string public_key =
        Element(Primitive(1), {std::string(1, 0), AsText(key->public_key())});
    files.push_back(Pkcs8(algorithm, Element(Primitive(0), {seed})));
    files.push_back(EncodePem(kPrivateKeyLabel, AsBytes(files.back())));
    files.push_back(Pkcs8(algorithm, long_form));
    files.push_back(Pkcs8(algorithm, Sequence({OctetString(seed), long_form})));
    files.push_back(Pkcs8(algorithm, seed, public_key));
  }
  // X-Wing's seed. A composite's is followed by its classical key.
  const std::string seed(32, 's');
  const auto ec_key = [](size_t size, int curve) {
    return Sequence({pki::Integer(1), OctetString(std::string(size, 1)),
                     Element(pki::Constructed(0), {pki::Oid(curve)})});
  };
  const std::array raw_keys = {
      seed, seed + seed, seed + ec_key(32, NID_X9_62_prime256v1),
      seed + ec_key(48, NID_secp384r1), seed + ec_key(66, NID_secp521r1)};
  for (const Algorithm& algorithm : Algorithms()) {
    if (!algorithm.bare_in_pkcs8 || algorithm.oid.empty()) continue;
    const auto* raw = std::ranges::find_if(raw_keys, [&](const auto& key) {
      return PrivateKey(Pkcs8(algorithm, key));
    });
    CHECK(raw != raw_keys.end()) << "no seed for " << algorithm.name;
    files.push_back(Pkcs8(algorithm, *raw));
  }
  return files;
}

std::string SealKeyText(Secret key) {
  std::array<uint8_t, kSealKeyTextSize> text;
  FormatSealKey(key, text);
  return std::string(AsText(text));
}

bool SealKey(std::string_view input) {
  const auto parse = [](std::string_view text, Secret& key) {
    std::vector<uint8_t> file(text.begin(), text.end());
    return ParseSealKey("the file", file, key);
  };
  Secret key = {};
  if (!Accepted(parse(input, key))) return false;
  Secret again = {};
  CHECK_OK(parse(SealKeyText(key), again));
  CHECK(again == key);
  return true;
}

std::string TextOf(const Share& share) {
  return std::string(AsText(FormatShare(share)));
}

bool ShareText(std::string_view text) {
  const auto shares = ParseShares(AsBytes(text));
  if (!Accepted(shares)) return false;
  for (const Share& share : *shares) {
    CHECK(share.set.purpose == ShareSet::Purpose::kSeal ||
          share.set.purpose == ShareSet::Purpose::kRecovery);
    const Share again = ParseShares(AsBytes(TextOf(share))).value().at(0);
    CHECK(again.set == share.set && again.point.x == share.point.x &&
          again.point.y == share.point.y);
  }
  Shares held;
  Secret secret;
  return Accepted(Collect(*shares, held)) && Accepted(Combine(held, secret));
}

std::string TwoShares(ShareSet::Purpose purpose) {
  Secret secret = {1, 2, 3};
  const Shares shares = Split({.purpose = purpose, .threshold = 2}, secret, 2);
  return TextOf(shares[0]) + TextOf(shares[1]);
}

// The bytes of a share, which get the right checksum.
bool ShareBytes(std::string_view body) {
  const std::string checksum = Fingerprint(AsBytes(body)).substr(0, 5);
  return ShareText(absl::StrCat(
      "pqsign-share-1:", absl::BytesToHexString(absl::StrCat(body, checksum))));
}

// A name, and then the wrapped key. Only the genuine pair opens.
Parser WrappedKey() {
  static const FixedKey kWrapping(CustodyKem());
  static const KeySettings kSettings;
  static const Algorithm& algorithm = DefaultAlgorithm();
  const std::string wrapped =
      WrapKey(AsText(kWrapping->public_key()),
              {"key", algorithm, kSettings, false}, AsBytes(SeedOf(algorithm)))
          .value();
  const auto accepts = [](std::string_view input) {
    const auto [name, wrapped] = Halves(input);
    std::vector<uint8_t> out(algorithm.seed_size);
    const auto secret =
        UnwrapKey(kWrapping->decapsulation_key(),
                  {name, algorithm, kSettings, false}, AsBytes(wrapped), out);
    if (!Accepted(secret)) return false;
    CHECK(name == "key" && AsText(*secret) == SeedOf(algorithm));
    return true;
  };
  return {"wrapped-key", {Both("key", wrapped)}, accepts};
}

std::vector<Parser> Parsers() {
  const Algorithm& algorithm = Named("ML-DSA-44");
  const std::string info = PublicKeyToDer(algorithm, AsBytes("short"));
  const std::string none = Sequence({});
  const std::string certificate =
      Sequence({Sequence({Element(pki::Constructed(0), {pki::Integer(2)}),
                          pki::Integer(1), none, none, none, none, info}),
                none, pki::BitString("signature")});
  const std::string pem = EncodePem(kPublicKeyLabel, AsBytes(info));
  return {
      {"pem",
       {info, pem, absl::StrCat("\xEF\xBB\xBF", pem, "x\r\n", pem)},
       Blocks},
      {"public-key",
       {info, pem, certificate,
        PublicKeyToDer(algorithm, FixedKey(algorithm)->public_key())},
       PublicKey},
      {"private-key", PrivateKeys(), PrivateKey},
      {"seal-key", {"# A note.\r\n" + SealKeyText({7})}, SealKey},
      {"share-text",
       {TwoShares(ShareSet::Purpose::kSeal),
        TwoShares(ShareSet::Purpose::kRecovery)},
       ShareText},
      {"share-bytes", {"\1\1\1" + std::string(48, 'v')}, ShareBytes},
      WrappedKey(),
  };
}

const Target kTarget("key-files", Parsers);

}  // namespace
}  // namespace pqsign::fuzz
