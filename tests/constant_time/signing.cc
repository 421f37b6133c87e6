// Generates, imports and signs with tainted secrets, on the back end that it is
// compiled for. It keeps to the kernels' own interface, as MemorySanitizer
// cannot see into the C++ libraries.
//
//   long_keys | signing [branch|address]

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <span>
#include <string>
#include <string_view>

#include "core/internal/framed_message.h"
#include "core/internal/kernels.h"
#include "core/internal/schemes.h"
#include "core/sign_report.h"
#include "tests/constant_time/taint.h"

namespace pqsign::internal {
namespace {

constexpr size_t kBatch = 11;

alignas(64) uint8_t memory[size_t{128} * 1024];
uint8_t secret[kMaxSecretSize];
const auto* const kKey = reinterpret_cast<const ExpandedKey*>(memory);

struct Job {
  std::array<uint8_t, 32> rnd;
  std::array<uint8_t, 64> mu;
  std::array<uint8_t, 5000> signature;
  SignReport report;
};

// Verifying branches on the whole signature, so it also shows that is public.
void SignAndVerify(const SchemeKernels& kernels, size_t signature_size,
                   size_t count) {
  const FramedMessage message;
  std::array<Job, kBatch> jobs = {};
  std::array<SignTask, kBatch> tasks = {};
  for (size_t i = 0; i < count; ++i) {
    Job& job = jobs[i];
    job.rnd.fill(static_cast<uint8_t>(count + i));
    Taint(job.rnd.data(), job.rnd.size());
    tasks[i] = {.key = kKey,
                .secret = secret,
                .message = &message,
                .rnd = job.rnd.data(),
                .signature = job.signature.data(),
                .mu = job.mu.data(),
                .report = &job.report,
                .succeeded = false};
  }
  kernels.sign(std::span(tasks).first(count));
  for (size_t i = 0; i < count; ++i) {
    bool valid = false;
    const VerifyTask task = {kKey, &message, jobs[i].signature.data(),
                             signature_size, &valid};
    kernels.verify({&task, 1});
    Require(valid, "verify");
  }
}

void Run(std::string_view leak) {
  size_t index = 0;
  AllSchemes::Map([&]<class S>(S /*scheme*/) {
    const SchemeKernels& kernels = PQSIGN_TARGET::kKernels.schemes[index++];
    Require(kernels.signing_key_size <= sizeof(memory), "room for the key");

    std::array<uint8_t, kSeedSize> seed = {};
    Taint(seed.data(), seed.size());
    kernels.generate(seed.data(), memory, secret);
    // The taint must have come all the way through to s2.
    Leak(leak, &secret[kernels.secret_size - 1]);
    SignAndVerify(kernels, S::kSignatureSize, 1);

    std::array<uint8_t, S::kPrivateKeySize> key;
    Require(std::fread(key.data(), key.size(), 1, stdin) == 1, "read a key");
    Taint(key.data(), key.size());
    Require(kernels.import(key.data(), memory, secret) == KeyFault::kNone,
            "import");
    SignAndVerify(kernels, S::kSignatureSize, kBatch);
    std::printf("checked %s\n", std::string(S::kName).c_str());
    return 0;
  });
}

}  // namespace
}  // namespace pqsign::internal

int main(int argc, char** argv) {
  pqsign::internal::Run(argc > 1 ? argv[1] : "");
}
