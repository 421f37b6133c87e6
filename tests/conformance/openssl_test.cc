// The core against OpenSSL's ML-DSA and SHAKE, in both directions. It needs no
// vector files.

#include <cstddef>
#include <string>
#include <string_view>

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
#include "tests/conformance/openssl_oracle.h"

namespace pqsign {
namespace {

using AgainstOpenSsl = VariantTest;

TEST_P(AgainstOpenSsl, KeysAndSignaturesAgree) {
  for (int round = 0; round < 40; ++round) {
    const std::string seed = Random(32);
    const std::string text = Random(random_() % 700);
    const std::string context = Random(round % 2 == 0 ? 0 : random_() % 256);
    const Message message = *Message::Pure(AsBytes(text), AsBytes(context));
    const OpenSslKey theirs(algorithm().name, seed);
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
  const OpenSslKey key(algorithm().name, internal::kKnownAnswerSeed);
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
    const std::string expected = OpenSslDigest(wide ? "SHAKE-128" : "SHAKE-256",
                                               input, 1 + random_() % 500);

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

PQSIGN_TEST_ALL_VARIANTS(AgainstOpenSsl, "ML-DSA");

}  // namespace
}  // namespace pqsign
