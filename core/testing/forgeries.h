// Signatures that each break exactly one of the verifier's checks, and
// neighbours that just pass them.

#ifndef PQSIGN_CORE_TESTING_FORGERIES_H_
#define PQSIGN_CORE_TESTING_FORGERIES_H_

#include <string>
#include <string_view>
#include <vector>

namespace pqsign::reference {

struct Forgery {
  std::string description;
  std::string signature;
  bool valid;
};

struct Forgeries {
  std::string public_key;
  std::string mu;
  std::vector<Forgery> cases;
};

// The public key has t1 = 0, so the challenge drops out of verification, and
// any z and hint can be given a matching commitment hash.
Forgeries Forge(std::string_view algorithm);

}  // namespace pqsign::reference

#endif  // PQSIGN_CORE_TESTING_FORGERIES_H_
