// Public and private keys, in encodings that are spelled out here from the
// RFCs.

#include "core/keys.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "common/key_pair.h"
#include "core/algorithm.h"
#include "core/bytes.h"
#include "core/shake.h"
#include "formats/pem.h"
#include "formats/private_key.h"
#include "formats/public_key.h"
#include "formats/test_support.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace pqsign {
namespace {

constexpr std::string_view kSeed = "0123456789abcdef0123456789abcdef";
constexpr std::string_view kMlDsa44 = "0609608648016503040311";

std::string Hex(std::string_view hex) {
  std::string bytes;
  EXPECT_TRUE(absl::HexStringToBytes(hex, &bytes));
  return bytes;
}

std::string Tlv(uint8_t tag, std::string_view value) {
  std::string out(1, static_cast<char>(tag));
  if (value.size() > 0xff) {
    out += {'\x82', static_cast<char>(value.size() >> 8U)};
  } else if (value.size() > 0x7f) {
    out += '\x81';
  }
  out += static_cast<char>(value.size());
  return absl::StrCat(out, value);
}

std::string Pkcs8(std::string_view choice, std::string_view oid = kMlDsa44,
                  std::string_view rest = "") {
  return Tlv(0x30, absl::StrCat(Hex(rest.empty() ? "020100" : "020101"),
                                Tlv(0x30, Hex(oid)), Tlv(0x04, choice), rest));
}

const Algorithm& MlDsa44() { return **FindAlgorithm("ML-DSA-44"); }

std::string PublicKeyOf(const Algorithm& algorithm, std::string_view seed) {
  std::array<uint8_t, SigningKey::kStorageSize> storage;
  const auto key = KeyPair::Expand(algorithm, {.seed = AsBytes(seed)}, storage,
                                   Backend::Fastest());
  return std::string(AsText(key->public_key()));
}

std::string Repeat(std::string_view hex, size_t times) {
  std::string out;
  for (size_t i = 0; i < times; ++i) out += Hex(hex);
  return out;
}

// Nothing exports an expanded key, but the ML-DSA-44 key with s1 = s2 = 0, and
// so t = 0, can be written down.
struct ZeroKey {
  ZeroKey() {
    const std::string rho(32, 'r');
    public_key = rho + std::string(1280, '\0');
    std::string tr(64, '\0');
    Shake::Shake256().Absorb(AsBytes(public_key)).Squeeze(AsMutableBytes(tr));
    // Eight coefficients of eta - 0 in 3 bits each, or 2^12 - 0 in 13.
    expanded = rho + std::string(32, 'K') + tr + Repeat("922449", 256) +
               Repeat("00100002400008000120000480", 128);
  }

  std::string public_key;
  std::string expanded;
};

absl::StatusOr<PrivateKeyFile> Private(std::string_view file) {
  return ParsePrivateKey(AsBytes(file));
}

absl::StatusOr<VerifyingKey> Public(std::string_view file) {
  return ParsePublicKey(AsBytes(file));
}

TEST(PublicKeyTest, HasThePrefixOfRfc9881) {
  const std::string raw = PublicKeyOf(MlDsa44(), kSeed);
  EXPECT_EQ(PublicKeyToDer(MlDsa44(), AsBytes(raw)),
            Hex("30820532300b06096086480165030403110382052100") + raw);
}

TEST(PublicKeyTest, RoundTripsAsPemAndDer) {
  std::mt19937 random(1);
  for (const Algorithm& algorithm : Algorithms()) {
    if (algorithm.oid.empty()) continue;
    const std::string raw =
        PublicKeyOf(algorithm, RandomBytes(random, algorithm.seed_size));
    for (const auto encode : {PublicKeyToDer, PublicKeyToPem}) {
      const auto key =
          DecodePublicKey(AsBytes(encode(algorithm, AsBytes(raw))));
      ASSERT_THAT(key, IsOk());
      EXPECT_EQ(key->algorithm, &algorithm);
      EXPECT_EQ(key->raw, raw);
    }
  }
}

TEST(PublicKeyTest, NamesWhatIsWrong) {
  const auto info = [](std::string_view oid, std::string_view bits) {
    return Tlv(0x30, Tlv(0x30, Hex(oid)) + Tlv(0x03, bits));
  };
  const std::string zeros(1 + 1312, '\0');
  EXPECT_THAT(Public(info(kMlDsa44, zeros)), IsOk());
  EXPECT_THAT(Public(info(kMlDsa44, zeros.substr(1))), IsRefused("1312"));
  EXPECT_THAT(Public(info(kMlDsa44, "\x01" + zeros.substr(1))),
              IsRefused("malformed"));
  EXPECT_THAT(Public(info(absl::StrCat(kMlDsa44, "0500"), zeros)),
              IsRefused("has parameters"));
  EXPECT_THAT(Public(info("06032b6570", zeros)), IsRefused("ED25519"));
  EXPECT_THAT(Public(Pkcs8(Tlv(0x80, kSeed))), IsRefused("a \"PRIVATE KEY\""));
}

TEST(PrivateKeyTest, ReadsASeed) {
  const std::string raw = PublicKeyOf(MlDsa44(), kSeed);
  const std::string der = Pkcs8(Tlv(0x80, kSeed));
  for (const std::string& file : {
           der,
           EncodePem(kPrivateKeyLabel, AsBytes(der)),
           Pkcs8(kSeed),  // Botan's.
           Pkcs8(Tlv(0x80, kSeed), kMlDsa44,
                 Tlv(0xa0, "") + Tlv(0x81, '\0' + raw)),
       }) {
    const auto key = Private(file);
    ASSERT_THAT(key, IsOk());
    EXPECT_EQ(AsText(key->seed), kSeed);
    EXPECT_TRUE(key->expanded.empty());
    EXPECT_EQ(key->public_key, raw);
  }
}

TEST(PrivateKeyTest, ReadsAnExpandedKey) {
  const ZeroKey zero;
  const auto key = Private(Pkcs8(Tlv(0x04, zero.expanded)));
  ASSERT_THAT(key, IsOk());
  EXPECT_TRUE(key->seed.empty());
  EXPECT_EQ(AsText(key->expanded), zero.expanded);
  EXPECT_EQ(key->public_key, zero.public_key);
}

TEST(PrivateKeyTest, RefusesPartsThatDisagree) {
  ZeroKey zero;
  EXPECT_THAT(
      Private(Pkcs8(Tlv(0x30, Tlv(0x04, kSeed) + Tlv(0x04, zero.expanded)))),
      IsRefused("does not follow from the seed"));
  EXPECT_THAT(Private(Pkcs8(Tlv(0x80, kSeed), kMlDsa44,
                            Tlv(0x81, '\0' + zero.public_key))),
              IsRefused("belongs to another key"));
  ++zero.expanded[64];
  EXPECT_THAT(Private(Pkcs8(Tlv(0x04, zero.expanded))), IsRefused("tr "));
}

TEST(PrivateKeyTest, NamesWhatIsWrong) {
  const std::string raw = PublicKeyOf(MlDsa44(), kSeed);
  EXPECT_THAT(Private(PublicKeyToDer(MlDsa44(), AsBytes(raw))),
              IsRefused("a \"PUBLIC KEY\""));
  EXPECT_THAT(Private(Tlv(0x30, Tlv(0x30, "") + Tlv(0x04, kSeed))),
              IsRefused("encrypted"));
  EXPECT_THAT(Private(Pkcs8(kSeed, "0609608648016503040314")),  // SLH-DSA
              IsRefused("2.16.840.1.101.3.4.3.20"));
  EXPECT_THAT(Private(Pkcs8(Tlv(0x80, kSeed.substr(1)))), IsRefused("seed"));
  for (const std::string& choice :
       {std::string(), Tlv(0x81, kSeed), Tlv(0x80, kSeed) + "x",
        Tlv(0x30, Tlv(0x04, kSeed))}) {
    EXPECT_THAT(Private(Pkcs8(choice)), IsRefused("none of RFC 9881's forms"));
  }
}

TEST(PrivateKeyTest, DamageNeverGivesAnotherKey) {
  const std::string raw = PublicKeyOf(MlDsa44(), kSeed);
  const std::string der =
      Pkcs8(Tlv(0x80, kSeed), kMlDsa44, Tlv(0x81, '\0' + raw));
  std::mt19937 random(2);
  for (size_t i = 0; i < der.size(); ++i) {
    ASSERT_THAT(Private(der.substr(0, i)), IsRefused(""));
    std::string damaged = der;
    damaged[i] = static_cast<char>(random());
    if (const auto key = Private(damaged); key.ok()) {
      ASSERT_EQ(key->public_key, raw) << i;
    }
  }
}

}  // namespace
}  // namespace pqsign
