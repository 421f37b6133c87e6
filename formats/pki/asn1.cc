#include "formats/pki/asn1.h"

#include <openssl/asn1.h>
#include <openssl/bytestring.h>
#include <openssl/obj.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/civil_time.h"
#include "formats/pem.h"

namespace pqsign::pki {
namespace {

// A SEQUENCE whose length is indefinite, or of more than one byte. No text
// starts so.
bool IsBinary(ByteView file) {
  return file.size() >= 2 && file[0] == 0x30 && (file[1] & 0xF8U) == 0x80;
}

}  // namespace

std::string Encode(absl::FunctionRef<bool(CBB*)> write) {
  bssl::ScopedCBB out;
  CHECK(CBB_init(out.get(), 64) && write(out.get()) && CBB_flush(out.get()));
  return std::string(AsText({CBB_data(out.get()), CBB_len(out.get())}));
}

std::string Element(unsigned tag, Parts contents) {
  return Encode([&](CBB* out) {
    CBB body;
    const auto add = [&](std::string_view part) {
      return CBB_add_bytes(&body, AsBytes(part).data(), part.size());
    };
    return CBB_add_asn1(out, &body, tag) &&
           std::ranges::all_of(contents, add) && CBB_flush(out);
  });
}

std::string Sequence(Parts contents) {
  return Element(CBS_ASN1_SEQUENCE, contents);
}

std::string SetOf(std::vector<std::string> members, unsigned tag) {
  std::ranges::sort(members);
  return Element(tag, {absl::StrJoin(members, "")});
}

std::string Integer(uint64_t value) {
  return Encode([&](CBB* out) { return CBB_add_asn1_uint64(out, value); });
}

std::string OctetString(std::string_view bytes) {
  return Element(CBS_ASN1_OCTETSTRING, {bytes});
}

std::string BitString(std::string_view bytes, uint8_t unused_bits) {
  return Element(CBS_ASN1_BITSTRING, {AsText({&unused_bits, 1}), bytes});
}

std::string Oid(int nid) {
  return Encode([&](CBB* out) { return OBJ_nid2cbb(out, nid); });
}

std::string Oid(std::string_view dotted) {
  return Element(CBS_ASN1_OBJECT, {Encode([&](CBB* out) {
                   return CBB_add_asn1_oid_from_text(out, dotted.data(),
                                                     dotted.size());
                 })});
}

bool AddTime(CBB* out, absl::Time time) {
  const absl::CivilSecond utc = absl::ToCivilSecond(time, absl::UTCTimeZone());
  const std::string text =
      absl::StrFormat("%04d%02d%02d%02d%02d%02dZ", utc.year(), utc.month(),
                      utc.day(), utc.hour(), utc.minute(), utc.second());
  const bool two_digit_year = utc.year() < 2050;
  const ByteView digits = AsBytes(text).subspan(two_digit_year ? 2 : 0);
  CBB body;
  return CBB_add_asn1(
             out, &body,
             two_digit_year ? CBS_ASN1_UTCTIME : CBS_ASN1_GENERALIZEDTIME) &&
         CBB_add_bytes(&body, digits.data(), digits.size()) && CBB_flush(out);
}

std::string Time(absl::Time time) {
  return Encode([&](CBB* out) { return AddTime(out, time); });
}

absl::StatusOr<absl::Time> ReadTime(const ASN1_TIME* time) {
  const bssl::UniquePtr<ASN1_TIME> epoch(ASN1_TIME_set(nullptr, 0));
  int days = 0;
  int seconds = 0;
  if (time == nullptr || !ASN1_TIME_diff(&days, &seconds, epoch.get(), time)) {
    return Invalid("a date is missing or malformed");
  }
  return absl::FromUnixSeconds(seconds) + days * absl::Hours(24);
}

std::string Extension(int nid, Critical critical, std::string_view value) {
  return Sequence(
      {Oid(nid),
       critical == Critical::kYes ? Element(CBS_ASN1_BOOLEAN, {"\xFF"}) : "",
       OctetString(value)});
}

std::string DescribeOid(const CBS& oid) {
  if (const int nid = OBJ_cbs2nid(&oid); nid != NID_undef) {
    return OBJ_nid2ln(nid);
  }
  const bssl::UniquePtr<char> dotted(CBS_asn1_oid_to_text(&oid));
  return absl::StrCat("OID ", dotted == nullptr ? "?" : dotted.get());
}

absl::StatusOr<std::vector<std::string>> DecodeObjects(ByteView file,
                                                       Parts labels) {
  if (IsBinary(file)) return std::vector{std::string(AsText(file))};
  ABSL_ASSIGN_OR_RETURN(const std::vector<PemBlock> blocks, DecodeBlocks(file));
  std::vector<std::string> objects;
  for (const PemBlock& block : blocks) {
    if (std::ranges::count(labels, block.label) > 0) {
      objects.emplace_back(AsText(block.der));
    }
  }
  // That call words the error.
  if (objects.empty()) return DecodeOneBlock(file, labels).status();
  return objects;
}

absl::StatusOr<std::string> DecodeObject(ByteView file, Parts labels) {
  if (IsBinary(file)) return std::string(AsText(file));
  ABSL_ASSIGN_OR_RETURN(const PemBlock block, DecodeOneBlock(file, labels));
  return std::string(AsText(block.der));
}

}  // namespace pqsign::pki
