// The examples of RFC 9881 and of the composite draft, and the keys and
// certificates that other implementations gave to the IETF Hackathon, from the
// folder PQSIGN_VECTORS.

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/message.h"
#include "core/signature.h"
#include "formats/certificate.h"
#include "formats/pem.h"
#include "formats/private_key.h"
#include "formats/public_key.h"
#include "formats/test_support.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"

namespace pqsign {
namespace {

namespace fs = std::filesystem;

std::string Read(const fs::path& path) {
  std::ifstream in(path, std::ios::binary);
  EXPECT_TRUE(in.is_open()) << path;
  return {std::istreambuf_iterator<char>(in), {}};
}

class VectorsTest : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    const char* root = std::getenv("PQSIGN_VECTORS");
    if (root == nullptr || *root == '\0') {
      GTEST_SKIP() << "PQSIGN_VECTORS is not set";
    }
    root_ = root;
  }

  // Checks each file in `folder` against the certificate of its parameter set,
  // whose name ends in `suffix`. Returns the number of files.
  static int CheckFolder(const fs::path& folder, const std::string& suffix) {
    int files = 0;
    for (const auto& entry : fs::directory_iterator(folder)) {
      const fs::path& path = entry.path();
      const std::string name = path.filename();
      if (!name.starts_with("ML-DSA-")) continue;
      SCOPED_TRACE(path);
      const std::string algorithm = name.substr(0, sizeof("ML-DSA-44") - 1);
      const std::string certificate = Read(folder / (algorithm + suffix));
      const VerifyingKey key =
          ParsePublicKey(AsBytes(certificate), GetParam()).value();
      EXPECT_EQ(key.algorithm().name, algorithm);
      if (name.ends_with(suffix)) {
        CheckSelfSignature(certificate, key);
      } else if (name.find("priv") != std::string::npos) {
        CheckPrivateKey(Read(path), key);
      } else {
        EXPECT_EQ(Read(path), PublicKeyToPem(key.algorithm(), key.encoded()));
      }
      ++files;
    }
    return files;
  }

  static void CheckSelfSignature(const std::string& file,
                                 const VerifyingKey& key) {
    const auto block = DecodeOneBlock(AsBytes(file), {kCertificateLabel});
    ASSERT_THAT(block, IsOk());
    const auto parts = SplitCertificate(block->der);
    ASSERT_THAT(parts, IsOk());
    EXPECT_TRUE(
        Verify(key, *Message::Pure(parts->to_be_signed), parts->signature));
  }

  static void CheckPrivateKey(const std::string& file,
                              const VerifyingKey& expected) {
    const auto key = ParsePrivateKey(AsBytes(file), GetParam());
    ASSERT_THAT(key, IsOk());
    EXPECT_EQ(key->public_key, AsText(expected.encoded()));
  }

  fs::path root_;
};

TEST_P(VectorsTest, Rfc9881Examples) {
  EXPECT_EQ(CheckFolder(root_ / "rfc9881", ".crt.pem"), 15);
}

TEST_P(VectorsTest, Rfc9881InconsistentKeys) {
  const auto parse = [this](const std::string& number) {
    const std::string file =
        Read(root_ / "rfc9881" / ("bad-ML-DSA-44-" + number + ".priv.pem"));
    return ParsePrivateKey(AsBytes(file), GetParam());
  };
  EXPECT_THAT(parse("1"), IsRefused("does not follow from the seed"));
  EXPECT_THAT(parse("2"), IsRefused("tr "));
  EXPECT_THAT(parse("3"), IsRefused("t0 "));
}

TEST_P(VectorsTest, OtherImplementations) {
  int files = 0;
  for (const auto& provider : fs::directory_iterator(root_ / "interop")) {
    if (provider.is_directory()) files += CheckFolder(provider, "_ta.der");
  }
  EXPECT_EQ(files, 72);
}

TEST_P(VectorsTest, Composites) {
  const auto file =
      nlohmann::json::parse(Read(root_ / "composite/testvectors.json"));
  int loaded = 0;
  for (const nlohmann::json& test : file.at("tests")) {
    const std::string name = test.at("tcId").get<std::string>().substr(3);
    SCOPED_TRACE(name);
    const auto field = [&test](const char* key) {
      std::string bytes;
      EXPECT_TRUE(
          absl::Base64Unescape(test.at(key).get<std::string>(), &bytes));
      return bytes;
    };
    const auto key = ParsePublicKey(AsBytes(field("x5c")), GetParam());
    if (!FindAlgorithm(name).ok()) {
      EXPECT_THAT(key, IsRefused("OID 1.3.6.1.5.5.7.6."));
      continue;
    }
    ASSERT_THAT(key, IsOk());
    EXPECT_EQ(key->algorithm().name, name);
    EXPECT_EQ(AsText(key->encoded()), field("pk"));
    CheckSelfSignature(field("x5c"), *key);
    CheckPrivateKey(field("sk_pkcs8"), *key);
    ++loaded;
  }
  EXPECT_EQ(loaded, 10);  // Three are ML-DSA alone.
}

INSTANTIATE_TEST_SUITE_P(Backends, VectorsTest,
                         testing::ValuesIn(Backend::Supported().begin(),
                                           Backend::Supported().end()),
                         [](const auto& test) {
                           return std::string(test.param.name());
                         });

}  // namespace
}  // namespace pqsign
