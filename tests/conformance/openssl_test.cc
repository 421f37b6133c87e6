// The core against OpenSSL's ML-DSA and SHAKE, in both directions. It needs no
// vector files.

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/params.h>

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "absl/log/check.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/internal/known_answers.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/shake.h"
#include "core/signature.h"
#include "core/testing/support.h"
#include "gtest/gtest.h"

namespace pqsign {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

OSSL_PARAM BytesParam(const char* name, std::string& bytes) {
  return OSSL_PARAM_construct_octet_string(name, bytes.data(), bytes.size());
}

class OpenSslKey {
 public:
  OpenSslKey(const Algorithm& algorithm, std::string seed)
      : name_(algorithm.name), signature_size_(algorithm.signature_size) {
    const Owned<EVP_PKEY_CTX> context(
        EVP_PKEY_CTX_new_from_name(nullptr, name_.c_str(), nullptr),
        EVP_PKEY_CTX_free);
    const std::array params = {BytesParam(OSSL_PKEY_PARAM_ML_DSA_SEED, seed),
                               OSSL_PARAM_construct_end()};
    EVP_PKEY* key = nullptr;
    CHECK(EVP_PKEY_keygen_init(context.get()) == 1 &&
          EVP_PKEY_CTX_set_params(context.get(), params.data()) == 1 &&
          EVP_PKEY_generate(context.get(), &key) == 1);
    key_.reset(key);
  }

  std::string public_key() const { return Get(OSSL_PKEY_PARAM_PUB_KEY); }
  std::string private_key() const { return Get(OSSL_PKEY_PARAM_PRIV_KEY); }

  std::string Sign(std::string_view message, std::string context,
                   bool deterministic) const {
    int flag = deterministic ? 1 : 0;
    const std::array params = {
        BytesParam(OSSL_SIGNATURE_PARAM_CONTEXT_STRING, context),
        OSSL_PARAM_construct_int(OSSL_SIGNATURE_PARAM_DETERMINISTIC, &flag),
        OSSL_PARAM_construct_end()};
    const Owned<EVP_MD_CTX> signer(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    std::string signature(signature_size_, '\0');
    size_t size = signature.size();
    CHECK(EVP_DigestSignInit_ex(signer.get(), nullptr, nullptr, nullptr,
                                nullptr, key_.get(), params.data()) == 1 &&
          EVP_DigestSign(signer.get(), AsMutableBytes(signature).data(), &size,
                         AsBytes(message).data(), message.size()) == 1);
    return signature;
  }

  bool Verify(std::string_view message, std::string context,
              std::string_view signature) const {
    const std::array params = {
        BytesParam(OSSL_SIGNATURE_PARAM_CONTEXT_STRING, context),
        OSSL_PARAM_construct_end()};
    const Owned<EVP_MD_CTX> verifier(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    CHECK(EVP_DigestVerifyInit_ex(verifier.get(), nullptr, nullptr, nullptr,
                                  nullptr, key_.get(), params.data()) == 1);
    return EVP_DigestVerify(verifier.get(), AsBytes(signature).data(),
                            signature.size(), AsBytes(message).data(),
                            message.size()) == 1;
  }

 private:
  std::string Get(const char* name) const {
    std::string bytes(8192, '\0');
    size_t size = 0;
    CHECK(EVP_PKEY_get_octet_string_param(key_.get(), name,
                                          AsMutableBytes(bytes).data(),
                                          bytes.size(), &size) == 1);
    return bytes.substr(0, size);
  }

  std::string name_;
  size_t signature_size_;
  Owned<EVP_PKEY> key_{nullptr, EVP_PKEY_free};
};

using AgainstOpenSsl = VariantTest;

TEST_P(AgainstOpenSsl, KeysAndSignaturesAgree) {
  for (int round = 0; round < 40; ++round) {
    const std::string seed = Random(32);
    const std::string text = Random(random_() % 700);
    const std::string context = Random(round % 2 == 0 ? 0 : random_() % 256);
    const Message message = *Message::Pure(AsBytes(text), AsBytes(context));
    const OpenSslKey theirs(algorithm(), seed);
    const SigningKey ours = KeyFromSeed(seed);
    const SigningKey imported = Import(theirs.private_key()).value();

    ASSERT_EQ(AsText(ours.verifying_key().encoded()), theirs.public_key());
    EXPECT_TRUE(ours.HasPrivateKey(AsBytes(theirs.private_key())));
    EXPECT_EQ(Sign(imported, message, Randomness::Deterministic()).value(),
              theirs.Sign(text, context, /*deterministic=*/true));
    EXPECT_TRUE(theirs.Verify(text, context, Sign(ours, message).value()));

    const VerifyingKey parsed = Parse(theirs.public_key()).value();
    std::string signature = theirs.Sign(text, context, /*deterministic=*/false);
    EXPECT_TRUE(Verify(parsed, message, AsBytes(signature)));
    signature[random_() % signature.size()] ^= 1 << (random_() % 8);
    EXPECT_FALSE(Verify(parsed, message, AsBytes(signature)));
    EXPECT_FALSE(theirs.Verify(text, context, signature));
  }
}

TEST_P(AgainstOpenSsl, TheSelfTestExpectsWhatOpenSslGives) {
  const internal::KnownAnswer& answer =
      internal::kKnownAnswers.at(algorithm().index);
  const OpenSslKey key(algorithm(), std::string(internal::kKnownAnswerSeed));
  EXPECT_EQ(internal::Fingerprint(AsBytes(key.public_key()), backend()),
            answer.public_key);
  EXPECT_EQ(internal::Fingerprint(AsBytes(key.Sign(answer.message, "", true)),
                                  backend()),
            answer.signature);
}

TEST_P(AgainstOpenSsl, ShakeAgreesHoweverItIsCut) {
  for (int round = 0; round < 300; ++round) {
    const bool wide = round % 2 == 0;
    const std::string input = Random(static_cast<size_t>(round) * 3 / 2);
    std::string expected(1 + random_() % 500, '\0');
    const Owned<EVP_MD_CTX> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    EVP_DigestInit(context.get(), wide ? EVP_shake128() : EVP_shake256());
    EVP_DigestUpdate(context.get(), input.data(), input.size());
    EVP_DigestFinalXOF(context.get(), AsMutableBytes(expected).data(),
                       expected.size());

    Shake shake =
        wide ? Shake::Shake128(backend()) : Shake::Shake256(backend());
    const size_t in_cut = random_() % (input.size() + 1);
    shake.Absorb(AsBytes(input).first(in_cut));
    shake.Absorb(AsBytes(input).subspan(in_cut));
    std::string output(expected.size(), '\0');
    const size_t out_cut = random_() % output.size();
    shake.Squeeze(AsMutableBytes(output).first(out_cut));
    shake.Squeeze(AsMutableBytes(output).subspan(out_cut));
    ASSERT_EQ(output, expected) << round;
  }
}

PQSIGN_TEST_ALL_VARIANTS(AgainstOpenSsl);

}  // namespace
}  // namespace pqsign
