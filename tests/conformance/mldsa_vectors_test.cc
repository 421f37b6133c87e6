// ML-DSA against the ACVP, Wycheproof and CCTV vectors. Each signing and
// verifying case runs alone, and again in one batch with the rest of its file.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/message_hasher.h"
#include "core/shake.h"
#include "core/signature.h"
#include "core/testing/support.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "tests/conformance/openssl_oracle.h"
#include "tests/conformance/vectors.h"

namespace pqsign {
namespace {

using nlohmann::json;

class MlDsaVectors : public VariantTest {
 protected:
  void SetUp() override { PQSIGN_SKIP_WITHOUT_VECTORS(); }

  void TearDown() override {
    SignBatch(sign_jobs_);
    for (size_t i = 0; i < sign_jobs_.size(); ++i) {
      EXPECT_EQ(AsText(sign_jobs_[i].signature), signatures_[i]) << "job " << i;
    }
    VerifyBatch(verify_jobs_);
    for (size_t i = 0; i < verify_jobs_.size(); ++i) {
      EXPECT_EQ(verify_jobs_[i].valid, verdicts_[i]) << "job " << i;
    }
  }

  template <class Check>
  static void ForEachAcvpCase(std::string_view name, Check check) {
    const auto is_ours = [](const json& group) {
      return group.value("parameterSet", "") == algorithm().name;
    };
    ForEachCase(absl::StrCat("acvp/ML-DSA-", name, ".json"), is_ours, check);
  }

  template <class Check>
  static void ForEachWycheproofCase(std::string_view name, Check check) {
    const std::string_view set = algorithm().name.substr(7);
    ForEachCase(
        absl::StrCat("wycheproof/mldsa_", set, "_", name, "_test.json"),
        [](const json& /*group*/) { return true; }, check);
  }

  // Holds bytes until the batch has run.
  MutableByteView Keep(std::string bytes) {
    return AsMutableBytes(bytes_.emplace_back(std::move(bytes)));
  }

  Message AcvpMessage(const json& group, const json& test,
                      const VerifyingKey& key) {
    if (test.contains("mu")) return *Message::ExternalMu(Keep(Hex(test, "mu")));
    const std::string message = Hex(test, "message");
    if (group.at("signatureInterface") == "internal") {
      std::array<uint8_t, 64> tr;
      Shake::Shake256(backend()).Absorb(key.encoded()).Squeeze(tr);
      const MutableByteView mu = Keep(std::string(64, '\0'));
      Shake::Shake256(backend())
          .Absorb(tr)
          .Absorb(AsBytes(message))
          .Squeeze(mu);
      return *Message::ExternalMu(mu);
    }
    const ByteView context = Keep(Hex(test, "context"));
    if (group.at("preHash") == "pure") {
      return *Message::Pure(Keep(message), context);
    }
    const std::string hash = test.at("hashAlg");
    return Message::Prehashed(
               hash,
               Keep(
                   OpenSslDigest(hash, message, hash == "SHAKE-128" ? 32 : 64)),
               context)
        .value();
  }

  absl::StatusOr<Message> WycheproofMessage(const json& test) {
    return test.contains("msg")
               ? Message::Pure(Keep(Hex(test, "msg")), Keep(Hex(test, "ctx")))
               : Message::ExternalMu(Keep(Hex(test, "mu")));
  }

  void ExpectSignature(SigningKey key, const Message& message, const json& test,
                       const std::string& expected) {
    Randomness::Bytes& rnd = rnds_.emplace_back();
    std::ranges::copy(Hex(test, "rnd"), rnd.begin());
    const Randomness randomness = test.contains("rnd")
                                      ? Randomness::FixedForTesting(rnd)
                                      : Randomness::Deterministic();
    EXPECT_EQ(Sign(key, message, randomness).value(), expected);
    ExpectVerdict(key.verifying_key(), message, expected, true);
    sign_jobs_.push_back({&signing_keys_.emplace_back(std::move(key)), message,
                          randomness, Keep(std::string(expected.size(), 'x'))});
    signatures_.push_back(expected);
  }

  void ExpectVerdict(const VerifyingKey& key, const Message& message,
                     const std::string& signature, bool expected) {
    EXPECT_EQ(Verify(key, message, AsBytes(signature)), expected);
    verify_jobs_.push_back({&verifying_keys_.emplace_back(key), message,
                            Keep(signature), /*valid=*/!expected});
    verdicts_.push_back(expected);
  }

  void CheckAcvpSigning(const json& group, const json& test, SigningKey key) {
    const Message message = AcvpMessage(group, test, key.verifying_key());
    ExpectSignature(std::move(key), message, test, Hex(test, "signature"));
  }

  void CheckWycheproofSigning(const json& group, const json& test,
                              absl::StatusOr<SigningKey> key) {
    const absl::StatusOr<Message> message = WycheproofMessage(test);
    ASSERT_EQ(key.ok() && message.ok(), test.at("result") == "valid")
        << key.status() << ", " << message.status();
    if (!key.ok() || !message.ok()) return;
    EXPECT_EQ(AsText(key->verifying_key().encoded()), Hex(group, "publicKey"));
    if (test.contains("msg") && test.contains("mu")) {
      MessageHasher hasher = *MessageHasher::Create(key->verifying_key(),
                                                    AsBytes(Hex(test, "ctx")));
      hasher.Update(AsBytes(Hex(test, "msg")));
      EXPECT_EQ(AsText(hasher.Finish().body()), Hex(test, "mu"));
    }
    ExpectSignature(*std::move(key), *message, test, Hex(test, "sig"));
  }

 private:
  std::deque<std::string> bytes_;
  std::deque<Randomness::Bytes> rnds_;
  std::deque<SigningKey> signing_keys_;
  std::deque<VerifyingKey> verifying_keys_;
  std::vector<SignJob> sign_jobs_;
  std::vector<std::string> signatures_;
  std::vector<VerifyJob> verify_jobs_;
  std::vector<bool> verdicts_;
};

TEST_P(MlDsaVectors, AcvpKeyGeneration) {
  ForEachAcvpCase("keyGen-FIPS204", [&](const json&, const json& test) {
    const SigningKey key = KeyFromSeed(Hex(test, "seed"));
    EXPECT_EQ(AsText(key.verifying_key().encoded()), Hex(test, "pk"));
    EXPECT_TRUE(key.HasPrivateKey(AsBytes(Hex(test, "sk"))));
  });
}

TEST_P(MlDsaVectors, AcvpSigningFromLongKeys) {
  ForEachAcvpCase("sigGen-FIPS204", [&](const json& group, const json& test) {
    CheckAcvpSigning(group, test, Import(Hex(test, "sk")).value());
  });
}

TEST_P(MlDsaVectors, AcvpSigningFromSeeds) {
  ForEachAcvpCase(
      "sigGen-FIPS204-tr1", [&](const json& group, const json& test) {
        CheckAcvpSigning(group, test, KeyFromSeed(Hex(test, "seed")));
      });
}

TEST_P(MlDsaVectors, AcvpVerifying) {
  ForEachAcvpCase("sigVer-FIPS204", [&](const json& group, const json& test) {
    const VerifyingKey key = Parse(Hex(test, "pk")).value();
    ExpectVerdict(key, AcvpMessage(group, test, key), Hex(test, "signature"),
                  test.at("testPassed"));
  });
}

TEST_P(MlDsaVectors, WycheproofSigningFromSeeds) {
  ForEachWycheproofCase("sign_seed", [&](const json& group, const json& test) {
    CheckWycheproofSigning(
        group, test,
        SigningKey::FromSeed(algorithm(), AsBytes(Hex(group, "privateSeed")),
                             keyring_.NewStorage(), backend()));
  });
}

TEST_P(MlDsaVectors, WycheproofSigningFromLongKeys) {
  ForEachWycheproofCase(
      "sign_noseed", [&](const json& group, const json& test) {
        CheckWycheproofSigning(group, test, Import(Hex(group, "privateKey")));
      });
}

TEST_P(MlDsaVectors, WycheproofVerifying) {
  ForEachWycheproofCase("verify", [&](const json& group, const json& test) {
    const absl::StatusOr<VerifyingKey> key = Parse(Hex(group, "publicKey"));
    const absl::StatusOr<Message> message = WycheproofMessage(test);
    const bool valid = test.at("result") == "valid";
    if (key.ok() && message.ok()) {
      ExpectVerdict(*key, *message, Hex(test, "sig"), valid);
    } else {
      EXPECT_FALSE(valid) << key.status() << ", " << message.status();
    }
  });
}

TEST_P(MlDsaVectors, CctvAccumulatedHashes) {
  const json& hashes = ReadVectors("cctv/ML-DSA-accumulated.json")
                           .at("keygen_sign")
                           .at(algorithm().name);
  Shake source = Shake::Shake128(backend());
  Shake sink = Shake::Shake128(backend());
  for (int round = 1; round <= 10000; ++round) {
    std::array<uint8_t, 32> seed;
    std::array<uint8_t, SigningKey::kStorageSize> storage;
    source.Squeeze(seed);
    const SigningKey key =
        SigningKey::FromSeed(algorithm(), seed, storage, backend()).value();
    const std::string signature =
        Sign(key, Message(), Randomness::Deterministic()).value();
    ASSERT_TRUE(Verify(key.verifying_key(), Message(), AsBytes(signature)));
    sink.Absorb(key.verifying_key().encoded()).Absorb(AsBytes(signature));
    if (round == 100 || round == 10000) {
      std::array<uint8_t, 32> hash;
      Shake(sink).Squeeze(hash);
      EXPECT_EQ(absl::BytesToHexString(AsText(hash)),
                hashes.at(absl::StrCat(round)).get<std::string>());
    }
  }
}

// These messages are chosen so that attempts occur at their average rate.
TEST_P(MlDsaVectors, CctvBenchmarkMessagesTakeTheMeanAttempts) {
  const SigningKey key = KeyFromSeed(std::string(32, '\0'));
  std::string signature(algorithm().signature_size, '\0');
  for (const char* suffix : {".json", ".alt.json"}) {
    const json& messages =
        ReadVectors(absl::StrCat("cctv/benchmark/", algorithm().name, suffix));
    double attempts = 0;
    for (const json& entry : messages) {
      const auto& message = entry.get_ref<const std::string&>();
      SignJob job = {&key, *Message::Pure(AsBytes(message)),
                     Randomness::Deterministic(), AsMutableBytes(signature)};
      SignBatch({&job, 1});
      attempts += job.report.attempts;
    }
    EXPECT_NEAR(attempts / static_cast<double>(messages.size()),
                algorithm().mean_attempts, 0.15);
  }
}

TEST_P(MlDsaVectors, JoseAndCoseExamples) {
  for (const char* suffix : {".jose.json", ".cose.json"}) {
    const json& example = ReadVectors(
        absl::StrCat("jose-cose/ML_DSA_", algorithm().name.substr(7), suffix));
    const SigningKey key = KeyFromSeed(Hex(example, "priv"));
    EXPECT_EQ(AsText(key.verifying_key().encoded()),
              Hex(example, "raw_public_key"));
    const std::string message = Hex(example, "raw_to_be_signed");
    EXPECT_TRUE(Verify(key.verifying_key(), *Message::Pure(AsBytes(message)),
                       AsBytes(Hex(example, "raw_signature"))));
  }
}

PQSIGN_TEST_ALL_VARIANTS(MlDsaVectors, "ML-DSA");

}  // namespace
}  // namespace pqsign
