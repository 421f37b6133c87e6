// A certificate authority that signs whatever the fuzzer makes, so that inputs
// get past their signatures.

#ifndef PQSIGN_TESTS_FUZZ_AUTHORITY_H_
#define PQSIGN_TESTS_FUZZ_AUTHORITY_H_

#include <string>
#include <string_view>

#include "absl/time/time.h"
#include "formats/pki/certificate.h"
#include "formats/pki/chain.h"
#include "formats/pki/request.h"
#include "formats/pki/signer.h"

namespace pqsign::fuzz {

// The start of 2026.
inline constexpr absl::Time kNow = absl::FromUnixSeconds(1'767'225'600);

// Its keys and signatures are small, so most mutations land on structure.
const pki::Signer& Ed25519Signer();
const pki::Signer& MlDsaSigner();

pki::Holder HolderOf(const pki::Signer& signer, std::string_view subject);

// The root and every other CA have the Ed25519 key.
const pki::Certificate& Root();
pki::Certificate Certify(const pki::Holder& holder, std::string_view profile,
                         const pki::Certificate& issuer = Root());
pki::Trust TrustInRoot();

}  // namespace pqsign::fuzz

#endif  // PQSIGN_TESTS_FUZZ_AUTHORITY_H_
