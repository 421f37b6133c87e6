// Compiled against a copy of the verifier with one check removed, this passes
// only if the forgeries that the core's tests use expose that. Compiled against
// the real one, it passes only if they do not.

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "core/bytes.h"
#include "core/internal/framed_message.h"
#include "core/internal/schemes.h"
#include "core/kernels/public_key.h"
#include "core/kernels/verify_engine.h"
#include "core/testing/forgeries.h"

namespace pqsign::internal::PQSIGN_TARGET {
namespace {

bool JudgesAllRightly() {
  const reference::Forgeries forgeries = reference::Forge(MlDsa65::kName);
  PublicKey<Level3> key;
  ParsePublicKey<MlDsa65>(AsBytes(forgeries.public_key).data(), &key);
  const FramedMessage message = {.is_mu = true, .body = AsBytes(forgeries.mu)};
  bool right = true;
  for (const auto& [description, signature, expected] : forgeries.cases) {
    bool valid = false;
    const VerifyTask task = {&key, &message, AsBytes(signature).data(),
                             signature.size(), &valid};
    VerifyAll<MlDsa65>({&task, 1});
    if (valid != expected) std::printf("misjudged: %s\n", description.c_str());
    right &= valid == expected;
  }
  return right;
}

}  // namespace
}  // namespace pqsign::internal::PQSIGN_TARGET

int main() {
  // In a child, because a mutant may crash.
  if (fork() == 0) {
    return pqsign::internal::PQSIGN_TARGET::JudgesAllRightly() ? 0 : 1;
  }
  int status = 0;
  if (wait(&status) < 0) return 1;
  std::printf("the verifier ended with the status %d\n", status);
  return (status != 0) == (PQSIGN_MUTATED != 0) ? 0 : 1;
}
