#include "core/signature.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <numeric>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/testing/forgeries.h"
#include "core/testing/reference.h"
#include "core/testing/support.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace pqsign {
namespace {

// A request, with the bytes that its job borrows.
struct Request {
  Request(const SigningKey& key, std::mt19937_64& random, size_t message_size)
      : key(key),
        text(RandomBytes(random, message_size)),
        context(RandomBytes(random,
                            key.algorithm().takes_context && random() % 3 == 0
                                ? random() % 256
                                : 0)),
        signature(key.algorithm().signature_size, '\0') {
    std::ranges::generate(rnd, std::ref(random));
  }

  SignJob Job() {
    return {&key, *Message::Pure(AsBytes(text), AsBytes(context)),
            Randomness::FixedForTesting(rnd), AsMutableBytes(signature)};
  }

  SignJob SignAlone() {
    SignJob job = Job();
    SignBatch({&job, 1});
    return job;
  }

  const SigningKey& key;
  std::string text;
  std::string context;
  Randomness::Bytes rnd;
  std::string signature;
};

// Signing and verifying `requests` together gives what each gets alone.
void ExpectBatchMatches(std::deque<Request>& requests) {
  std::vector<SignJob> alone;
  std::vector<std::string> signatures;
  std::vector<SignJob> jobs;
  for (Request& request : requests) {
    alone.push_back(request.SignAlone());
    signatures.push_back(request.signature);
    std::ranges::fill(request.signature, 'x');
    jobs.push_back(request.Job());
  }
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (requests[i].rnd[0] % 4 == 0) {  // Some go by their mu.
      jobs[i].message = *Message::ExternalMu(alone[i].mu);
    }
  }
  SignBatch(jobs);

  std::vector<VerifyJob> checks;
  for (size_t i = 0; i < jobs.size(); ++i) {
    ASSERT_TRUE(jobs[i].status.ok());
    ASSERT_EQ(requests[i].signature, signatures[i]) << i;
    EXPECT_EQ(jobs[i].mu, alone[i].mu);
    EXPECT_EQ(jobs[i].report.attempts, alone[i].report.attempts);
    EXPECT_EQ(jobs[i].report.rejections, alone[i].report.rejections);
    // Every third is damaged: in its hash, its z, its hint or its length.
    std::string& signature = signatures[i];
    if (i % 12 == 2) signature[0] ^= 1;
    if (i % 12 == 5) signature[signature.size() / 2] ^= 1;
    if (i % 12 == 8) signature.back() = '\xFF';
    if (i % 12 == 11) signature.pop_back();
    checks.push_back({&requests[i].key.verifying_key(), jobs[i].message,
                      AsBytes(signature)});
  }
  VerifyBatch(checks);
  for (size_t i = 0; i < checks.size(); ++i) {
    EXPECT_EQ(checks[i].valid, i % 3 != 2) << i;
  }
}

class SignatureTest : public VariantTest {
 protected:
  void ExpectMatchesReference(const reference::Key& key, Request& request) {
    const SignJob job = request.SignAlone();
    const std::string mu =
        scheme_.Mu(key.public_key, request.text, request.context);
    const reference::Signed expected =
        scheme_.Sign(key, mu, AsText(request.rnd));
    EXPECT_EQ(AsText(job.mu), mu);
    EXPECT_EQ(request.signature, expected.signature);
    EXPECT_EQ(job.report.rejections, expected.rejections);
    EXPECT_EQ(job.report.attempts, std::reduce(expected.rejections.begin(),
                                               expected.rejections.end(), 1U));
  }

  // A request whose report satisfies `wanted`.
  template <class Predicate>
  Request Find(const SigningKey& key, Predicate wanted) {
    for (;;) {
      Request request(key, random_, 8);
      if (wanted(request.SignAlone().report)) return request;
    }
  }

  const reference::Scheme scheme_{algorithm().name};
};

TEST_P(SignatureTest, MatchesTheReference) {
  for (const size_t size : {0, 69, 70, 104, 1000}) {
    const std::string seed = Random(32);
    const SigningKey key = KeyFromSeed(seed);
    const reference::Key expected = scheme_.GenerateKey(seed);
    ASSERT_EQ(AsText(key.verifying_key().encoded()), expected.public_key);
    Request request(key, random_, size);
    ExpectMatchesReference(expected, request);
    EXPECT_EQ(Sign(key, {}, Randomness::Deterministic()).value(),
              scheme_.Sign(expected, scheme_.Mu(expected.public_key, ""), "")
                  .signature);
  }
}

TEST_P(SignatureTest, RareRunsMatchTheReferenceAloneAndInABatch) {
  const std::string seed = Random(32);
  const SigningKey key = KeyFromSeed(seed);
  std::deque<Request> requests = {
      Find(key, [](const SignReport& r) { return r.attempts == 1; }),
      Find(key, [](const SignReport& r) { return r.attempts >= 22; }),
      Find(key, [](const SignReport& r) {
        return r.rejections[static_cast<size_t>(Rejection::kHint)] != 0;
      })};
  for (Request& request : requests) {
    ExpectMatchesReference(scheme_.GenerateKey(seed), request);
  }
  ExpectBatchMatches(requests);
}

TEST_P(SignatureTest, EveryBatchSizeMatchesSingleRequests) {
  std::deque<SigningKey> keys;
  for (int i = 0; i < 3; ++i) keys.push_back(KeyFromSeed(Random(32)));
  std::vector<size_t> sizes(18);
  std::iota(sizes.begin(), sizes.end(), 0);
  sizes.insert(sizes.end(), {64, 65});
  for (const size_t size : sizes) {
    SCOPED_TRACE(size);
    std::deque<Request> requests;
    while (requests.size() < size) {
      requests.emplace_back(keys[random_() % keys.size()], random_,
                            random_() % (size_t{1} << random_() % 13));
    }
    ExpectBatchMatches(requests);
  }
}

TEST_P(SignatureTest, HedgedSignaturesAllDiffer) {
  const SigningKey key = KeyFromSeed(Random(32));
  std::vector<std::string> signatures(
      70, std::string(algorithm().signature_size, '\0'));
  std::vector<SignJob> jobs;
  jobs.reserve(signatures.size());
  for (std::string& signature : signatures) {
    jobs.push_back({.key = &key, .signature = AsMutableBytes(signature)});
  }
  SignBatch(jobs);
  signatures.push_back(Sign(key, {}).value());
  signatures.push_back(Sign(key, {}, Randomness::Deterministic()).value());
  EXPECT_EQ(std::set(signatures.begin(), signatures.end()).size(),
            signatures.size());
  for (const std::string& signature : signatures) {
    EXPECT_TRUE(Verify(key.verifying_key(), {}, AsBytes(signature)));
  }
}

TEST_P(SignatureTest, EachOfTheVerifiersChecksHolds) {
  const reference::Forgeries forgeries = reference::Forge(algorithm().name);
  const VerifyingKey key = Parse(forgeries.public_key).value();
  const Message mu = *Message::ExternalMu(AsBytes(forgeries.mu));
  for (const auto& [description, signature, valid] : forgeries.cases) {
    EXPECT_EQ(Verify(key, mu, AsBytes(signature)), valid) << description;
  }
  EXPECT_FALSE(Verify(key, mu, {}));
}

TEST_P(SignatureTest, ABadJobLeavesTheOthersAlone) {
  const SigningKey key = KeyFromSeed(Random(32));
  Request bad(key, random_, 1);
  Request good(key, random_, 1);
  bad.signature.pop_back();
  std::vector<SignJob> jobs = {bad.Job(), good.Job()};
  SignBatch(jobs);
  EXPECT_TRUE(absl::IsInvalidArgument(jobs[0].status));
  EXPECT_THAT(jobs[0].status.message(), testing::HasSubstr("signature buffer"));
  EXPECT_TRUE(Verify(key.verifying_key(), jobs[1].message, jobs[1].signature));
}

PQSIGN_TEST_ALL_VARIANTS(SignatureTest);

TEST(SignBatch, MixesAlgorithmsAndBackEndsWhichAllAgree) {
  std::mt19937_64 random(1);
  Keyring keyring;
  std::deque<SigningKey> keys;
  std::deque<Request> requests;
  for (const auto& [algorithm, backend] : AllVariants()) {
    keys.push_back(keyring.FromSeed(*algorithm, std::string(32, 's'), backend));
  }
  while (requests.size() < 200) {
    requests.emplace_back(keys[random() % keys.size()], random, random() % 300);
  }
  ExpectBatchMatches(requests);
  for (Request& request : requests) {
    SignJob job = request.Job();
    for (const SigningKey& key : keys) {
      if (&key.algorithm() != &request.key.algorithm()) continue;
      EXPECT_EQ(Sign(key, job.message, job.randomness).value(),
                request.signature);
    }
  }
}

}  // namespace
}  // namespace pqsign
