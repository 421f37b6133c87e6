#include "formats/pki/crl.h"

#include <openssl/bytestring.h>
#include <openssl/nid.h>
#include <openssl/x509.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "formats/pki/asn1.h"
#include "formats/pki/dates.h"

namespace pqsign::pki {
namespace {

bool AddSerial(CBB* out, ByteView serial) {
  while (serial.size() > 1 && serial[0] == 0) serial = serial.subspan(1);
  CBB integer;
  return CBB_add_asn1(out, &integer, CBS_ASN1_INTEGER) &&
         (serial[0] < 0x80 || CBB_add_u8(&integer, 0)) &&
         CBB_add_bytes(&integer, serial.data(), serial.size()) &&
         CBB_flush(out);
}

// There may be millions, so they are written straight into one buffer.
std::string Entries(std::span<const Revocation> revocations) {
  if (revocations.empty()) return "";
  // The reason "unspecified" is written by giving none.
  std::array<std::string, kRevocationReasons.size()> extensions;
  for (size_t code = 1; code < extensions.size(); ++code) {
    const std::string reason(1, static_cast<char>(code));
    extensions[code] =
        Sequence({Extension(NID_crl_reason, Critical::kNo,
                            Element(CBS_ASN1_ENUMERATED, {reason}))});
  }
  return Encode([&](CBB* out) {
    CBB list;
    const auto add = [&](const Revocation& revocation) {
      const ByteView reason = AsBytes(extensions.at(revocation.reason));
      CBB entry;
      return CBB_add_asn1(&list, &entry, CBS_ASN1_SEQUENCE) &&
             AddSerial(&entry, revocation.serial) &&
             AddTime(&entry, revocation.date) &&
             CBB_add_bytes(&entry, reason.data(), reason.size()) &&
             CBB_flush(&list);
    };
    return CBB_add_asn1(out, &list, CBS_ASN1_SEQUENCE) &&
           std::ranges::all_of(revocations, add) && CBB_flush(out);
  });
}

// The extensions that change what a list means count even if they are not
// marked critical, as they should be.
absl::Status CheckFull(X509_CRL* crl) {
  if (X509_CRL_get_ext_by_NID(crl, NID_delta_crl, -1) >= 0 ||
      X509_CRL_get_ext_by_NID(crl, NID_issuing_distribution_point, -1) >= 0) {
    return Invalid("this is a delta or a partial CRL: give a full CRL");
  }
  if (X509_CRL_get_ext_by_critical(crl, 1, -1) >= 0) {
    return Invalid("the CRL has a critical extension");
  }
  for (const X509_REVOKED* entry : X509_CRL_get_REVOKED(crl)) {
    if (X509_REVOKED_get_ext_by_NID(entry, NID_certificate_issuer, -1) >= 0) {
      return Invalid("this is an indirect CRL: give the issuer's own");
    }
    if (X509_REVOKED_get_ext_by_critical(entry, 1, -1) >= 0) {
      return Invalid("an entry of the CRL has a critical extension");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> MakeCrl(const Signer& signer,
                                    const Certificate& issuer,
                                    std::span<const Revocation> revocations,
                                    const CrlTerms& terms) {
  ABSL_RETURN_IF_ERROR(issuer.CheckAuthority(kCrlSigning));
  ABSL_RETURN_IF_ERROR(issuer.CheckValidAt(terms.this_update));
  const std::string extensions = Sequence(
      {AuthorityKeyExtension(issuer.key_id),
       Extension(NID_crl_number, Critical::kNo, Integer(terms.number))});
  constexpr int kVersion2 = 1;
  const std::string contents =
      Sequence({Integer(kVersion2), signer.algorithm, issuer.subject,
                Time(terms.this_update), Time(terms.next_update),
                Entries(revocations), Element(Constructed(0), {extensions})});
  return SignEnvelope(signer, contents);
}

absl::StatusOr<std::vector<Crl>> Crl::ParseAll(ByteView file) {
  ABSL_ASSIGN_OR_RETURN(std::vector<std::string> objects,
                        DecodeObjects(file, {kCrlLabel}));
  std::vector<Crl> all;
  for (std::string& der : objects) {
    Crl& read = all.emplace_back();
    read.crl_ = FromDer<X509_CRL>(d2i_X509_CRL, der);
    read.der_ = std::move(der);
    if (read.crl_ == nullptr) return Invalid("this is not a well-formed CRL");
    ABSL_RETURN_IF_ERROR(CheckFull(read.crl_.get()));
  }
  return all;
}

bool Crl::NamesIssuerOf(const Certificate& certificate) const {
  return X509_NAME_cmp(X509_CRL_get_issuer(crl_.get()),
                       X509_get_issuer_name(certificate.x509.get())) == 0;
}

absl::Status Crl::CheckSignedBy(const Certificate& issuer) const {
  ABSL_RETURN_IF_ERROR(issuer.CheckAuthority(kCrlSigning));
  return CheckEnvelope(der_, issuer.public_key_info, [&](EVP_PKEY* key) {
    return X509_CRL_verify(crl_.get(), key);
  });
}

absl::Status Crl::CheckCurrentAt(absl::Time time) const {
  ABSL_ASSIGN_OR_RETURN(const absl::Time this_update,
                        ReadTime(X509_CRL_get0_lastUpdate(crl_.get())));
  if (this_update > absl::Now() + kClockSkew) {
    return Invalid("it is dated in the future, at ", FormatDate(this_update));
  }
  ABSL_ASSIGN_OR_RETURN(const absl::Time next_update,
                        ReadTime(X509_CRL_get0_nextUpdate(crl_.get())));
  if (time <= next_update) return absl::OkStatus();
  return Invalid("it was due to be replaced at ", FormatDate(next_update));
}

absl::Status Crl::CheckNotRevoked(const Certificate& certificate) const {
  X509_REVOKED* entry = nullptr;
  if (X509_CRL_get0_by_serial(crl_.get(), &entry,
                              X509_get_serialNumber(certificate.x509.get())) ==
      0) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(certificate.Describe() + " is revoked");
}

}  // namespace pqsign::pki
