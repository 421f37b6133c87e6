#include "formats/pki/name_constraints.h"

#include <openssl/asn1.h>
#include <openssl/nid.h>
#include <openssl/x509.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "common/text.h"
#include "formats/pki/asn1.h"
#include "formats/pki/names.h"

namespace pqsign::pki {
namespace {

using Strings = std::vector<std::string>;

template <typename T>
bssl::UniquePtr<T> FindExtension(const Certificate& certificate, int nid) {
  return bssl::UniquePtr<T>(static_cast<T*>(
      X509_get_ext_d2i(certificate.x509.get(), nid, nullptr, nullptr)));
}

// `type` is GEN_DNS or GEN_IPADD, whose values are strings.
Strings AltNamesOf(const Certificate& certificate, int type) {
  const auto names =
      FindExtension<GENERAL_NAMES>(certificate, NID_subject_alt_name);
  Strings found;
  for (const GENERAL_NAME* name : names.get()) {
    if (name->type != type) continue;
    found.emplace_back(AsText(
        Contents(type == GEN_DNS ? name->d.dNSName : name->d.iPAddress)));
  }
  return found;
}

// Removes those on IP addresses, which BoringSSL cannot match. Each is an
// address and then a mask.
Strings TakeNetworks(STACK_OF(GENERAL_SUBTREE) * subtrees) {
  Strings networks;
  for (size_t i = sk_GENERAL_SUBTREE_num(subtrees); i-- > 0;) {
    GENERAL_SUBTREE* subtree = sk_GENERAL_SUBTREE_value(subtrees, i);
    if (subtree->base->type != GEN_IPADD) continue;
    networks.emplace_back(AsText(Contents(subtree->base->d.iPAddress)));
    GENERAL_SUBTREE_free(sk_GENERAL_SUBTREE_delete(subtrees, i));
  }
  return networks;
}

bool IsInNetwork(ByteView address, ByteView network) {
  if (network.size() != 2 * address.size()) return false;
  for (size_t i = 0; i < address.size(); ++i) {
    if (((address[i] ^ network[i]) & network[address.size() + i]) != 0) {
      return false;
    }
  }
  return true;
}

// This and the next give an X509_V_ code.
int MatchAddresses(const Certificate& certificate, NAME_CONSTRAINTS* limits) {
  constexpr size_t kMaxComparisons = size_t{1} << 20;  // As in BoringSSL.
  const Strings permitted = TakeNetworks(limits->permittedSubtrees);
  const Strings excluded = TakeNetworks(limits->excludedSubtrees);
  const Strings addresses = AltNamesOf(certificate, GEN_IPADD);
  if (addresses.size() * (permitted.size() + excluded.size()) >
      kMaxComparisons) {
    return X509_V_ERR_UNSPECIFIED;
  }
  for (const std::string& address : addresses) {
    const auto holds = [&](const std::string& network) {
      return IsInNetwork(AsBytes(address), AsBytes(network));
    };
    if (!permitted.empty() && std::ranges::none_of(permitted, holds)) {
      return X509_V_ERR_PERMITTED_VIOLATION;
    }
    if (std::ranges::any_of(excluded, holds)) {
      return X509_V_ERR_EXCLUDED_VIOLATION;
    }
  }
  return X509_V_OK;
}

// TLS clients take a common name for the host if there is no DNS name. As in
// OpenSSL, one without a dot is let be. Unlike there, a wildcard counts.
int MatchCommonNames(const Certificate& leaf, NAME_CONSTRAINTS* limits) {
  if (!AltNamesOf(leaf, GEN_DNS).empty()) return X509_V_OK;
  X509_NAME* subject = X509_get_subject_name(leaf.x509.get());
  std::string hosts;
  for (int i = X509_NAME_get_index_by_NID(subject, NID_commonName, -1); i >= 0;
       i = X509_NAME_get_index_by_NID(subject, NID_commonName, i)) {
    const absl::StatusOr<std::string> text = PlainValue(subject, i);
    if (!text.ok()) return X509_V_ERR_UNSUPPORTED_NAME_SYNTAX;
    const std::string_view host = absl::StripSuffix(*text, ".");
    if (absl::StrContains(host, '.') && IsMadeOf(host, "-_.*")) {
      hosts += Element(Primitive(AltName::kDns), {host});
    }
  }
  if (hosts.empty()) return X509_V_OK;

  // BoringSSL matches only a certificate's names, so a copy is given these.
  const auto copy = FromDer<X509>(d2i_X509, leaf.der);
  const auto names =
      FromDer<GENERAL_NAMES>(d2i_GENERAL_NAMES, Sequence({hosts}));
  CHECK(copy && names &&
        X509_add1_ext_i2d(copy.get(), NID_subject_alt_name, names.get(), 0,
                          X509V3_ADD_REPLACE) == 1);
  // Asking for the flags is what makes it read them.
  if ((X509_get_extension_flags(copy.get()) & EXFLAG_INVALID) != 0) {
    return X509_V_ERR_UNSUPPORTED_NAME_SYNTAX;
  }
  return NAME_CONSTRAINTS_check(copy.get(), limits);
}

}  // namespace

absl::Status CheckNameConstraints(const Certificate& authority,
                                  const Certificate& certificate,
                                  Position position) {
  const auto limits =
      FindExtension<NAME_CONSTRAINTS>(authority, NID_name_constraints);
  if (limits == nullptr ||
      (position == Position::kIntermediate && certificate.IsSelfIssued())) {
    return absl::OkStatus();
  }
  int result = MatchAddresses(certificate, limits.get());
  if (result == X509_V_OK) {
    result = NAME_CONSTRAINTS_check(certificate.x509.get(), limits.get());
  }
  if (result == X509_V_OK && position == Position::kLeaf) {
    result = MatchCommonNames(certificate, limits.get());
  }
  if (result == X509_V_OK) return absl::OkStatus();
  return Invalid(certificate.Describe(), " breaks the name constraints of ",
                 authority.Describe(), ": ",
                 X509_verify_cert_error_string(result));
}

}  // namespace pqsign::pki
