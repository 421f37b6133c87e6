// DER elements as strings, so that code which builds a structure reads like its
// ASN.1. BoringSSL does the encoding, which only a failed allocation can fail.

#ifndef PQSIGN_FORMATS_PKI_ASN1_H_
#define PQSIGN_FORMATS_PKI_ASN1_H_

#include <openssl/asn1.h>
#include <openssl/bytestring.h>
#include <openssl/mem.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/log/check.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "core/bytes.h"
#include "formats/der.h"

namespace pqsign::pki {

absl::Status Invalid(const auto&... words) {
  return absl::InvalidArgumentError(absl::StrCat(words...));
}

// The tag [number], on a primitive value and on a constructed one.
constexpr unsigned Primitive(unsigned number) {
  return CBS_ASN1_CONTEXT_SPECIFIC | number;
}
constexpr unsigned Constructed(unsigned number) {
  return Primitive(number) | CBS_ASN1_CONSTRUCTED;
}

inline std::string_view View(const CBS& cbs) { return AsText(ToBytes(cbs)); }

inline ByteView Contents(const ASN1_STRING* string) {
  return {ASN1_STRING_get0_data(string),
          static_cast<size_t>(ASN1_STRING_length(string))};
}

// An empty part is an optional field that is left out.
using Parts = std::initializer_list<std::string_view>;

std::string Encode(absl::FunctionRef<bool(CBB*)> write);
std::string Element(unsigned tag, Parts contents);
std::string Sequence(Parts contents);
std::string SetOf(std::vector<std::string> members,
                  unsigned tag = CBS_ASN1_SET);
std::string Integer(uint64_t value);
std::string OctetString(std::string_view bytes);
std::string BitString(std::string_view bytes, uint8_t unused_bits = 0);
std::string Oid(int nid);
std::string Oid(std::string_view dotted);

// RFC 5280's Time, in whole seconds of the years 1950 to 9999.
[[nodiscard]] bool AddTime(CBB* out, absl::Time time);
std::string Time(absl::Time time);
absl::StatusOr<absl::Time> ReadTime(const ASN1_TIME* time);

// RFC 5280's Extension.
enum class Critical : bool { kNo, kYes };
std::string Extension(int nid, Critical critical, std::string_view value);

// The name that BoringSSL has for an OID's contents, or else its numbers.
std::string DescribeOid(const CBS& oid);

// Call one of BoringSSL's i2d and d2i functions. The second gives null unless
// `der` is one such object and no more.
std::string ToDer(auto i2d, auto* object) {
  uint8_t* der = nullptr;
  const int size = i2d(object, &der);
  CHECK_GT(size, 0);
  const bssl::UniquePtr<uint8_t> owner(der);
  return {der, der + size};
}

template <typename T>
bssl::UniquePtr<T> FromDer(auto d2i, std::string_view der) {
  const uint8_t* next = AsBytes(der).data();
  const uint8_t* end = next + der.size();
  bssl::UniquePtr<T> object(d2i(nullptr, &next, end - next));
  return next == end ? std::move(object) : nullptr;
}

// The objects of a file: itself if it is binary, or else its PEM blocks that
// have one of `labels`. There is at least one, and for the second, just one.
absl::StatusOr<std::vector<std::string>> DecodeObjects(ByteView file,
                                                       Parts labels);
absl::StatusOr<std::string> DecodeObject(ByteView file, Parts labels);

}  // namespace pqsign::pki

#endif  // PQSIGN_FORMATS_PKI_ASN1_H_
