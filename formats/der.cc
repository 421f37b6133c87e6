#include "formats/der.h"

#include <openssl/bytestring.h>
#include <openssl/mem.h>
#include <openssl/obj.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#ifndef OPENSSL_IS_BORINGSSL
#error "These are OpenSSL's headers, not BoringSSL's."
#endif

namespace pqsign {
namespace {

absl::Status UnsupportedAlgorithm(const CBS& oid, std::string_view dotted) {
  std::vector<std::string_view> known;
  for (const Algorithm& algorithm : Algorithms()) {
    if (!algorithm.oid.empty()) known.push_back(algorithm.name);
  }
  const int nid = OBJ_cbs2nid(&oid);
  return absl::InvalidArgumentError(absl::StrCat(
      "the algorithm is ", nid == NID_undef ? "unknown" : OBJ_nid2ln(nid),
      " (OID ", dotted, "), not one of ", absl::StrJoin(known, ", ")));
}

}  // namespace

bool OpenSequence(ByteView der, CBS* contents) {
  CBS in = ToCbs(der);
  return CBS_get_asn1(&in, contents, CBS_ASN1_SEQUENCE) && CBS_len(&in) == 0;
}

bool ReadByteAlignedBits(CBS* in, CBS* bytes, unsigned tag) {
  uint8_t unused_bits = 0;
  return CBS_get_asn1(in, bytes, tag) && CBS_get_u8(bytes, &unused_bits) &&
         unused_bits == 0;
}

absl::StatusOr<const Algorithm*> ReadAlgorithmIdentifier(CBS* in) {
  CBS identifier;
  CBS oid;
  bssl::UniquePtr<char> dotted;
  if (CBS_get_asn1(in, &identifier, CBS_ASN1_SEQUENCE) &&
      CBS_get_asn1(&identifier, &oid, CBS_ASN1_OBJECT)) {
    dotted.reset(CBS_asn1_oid_to_text(&oid));
  }
  if (dotted == nullptr) {
    return absl::InvalidArgumentError("malformed algorithm identifier");
  }
  for (const Algorithm& algorithm : Algorithms()) {
    if (algorithm.oid != dotted.get()) continue;
    if (CBS_len(&identifier) != 0) {
      return absl::InvalidArgumentError(
          absl::StrCat("the identifier of ", algorithm.name,
                       " has parameters, which its standard forbids"));
    }
    return &algorithm;
  }
  return UnsupportedAlgorithm(oid, dotted.get());
}

bool WriteAlgorithmIdentifier(CBB* out, const Algorithm& algorithm) {
  CBB identifier;
  CBB oid;
  return CBB_add_asn1(out, &identifier, CBS_ASN1_SEQUENCE) &&
         CBB_add_asn1(&identifier, &oid, CBS_ASN1_OBJECT) &&
         CBB_add_asn1_oid_from_text(&oid, algorithm.oid.data(),
                                    algorithm.oid.size()) &&
         CBB_flush(out);
}

}  // namespace pqsign
