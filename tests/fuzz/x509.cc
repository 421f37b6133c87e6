// Certificates and their chains, requests, CRLs, and the text that they are
// made from.

#include <openssl/nid.h>
#include <openssl/x509.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "formats/pem.h"
#include "formats/pki/asn1.h"
#include "formats/pki/crl.h"
#include "formats/pki/dates.h"
#include "formats/pki/issuance.h"
#include "formats/pki/names.h"
#include "formats/pki/revocations.h"
#include "policy/certificate.h"
#include "tests/fuzz/authority.h"
#include "tests/fuzz/target.h"

namespace pqsign::fuzz {
namespace {

using pki::AltName;
using pki::Certificate;
using pki::Element;
using pki::Sequence;

std::string Signed(std::string_view contents) {
  return pki::SignEnvelope(Ed25519Signer(), contents).value();
}

// The inverse.
std::string SignedPart(std::string_view der) {
  CBS in;
  CBS contents;
  CHECK(OpenSequence(AsBytes(der), &in) &&
        CBS_get_asn1_element(&in, &contents, CBS_ASN1_SEQUENCE));
  return std::string(pki::View(contents));
}

const Certificate& Leaf() {
  static const Certificate kLeaf =
      Certify(HolderOf(Ed25519Signer(), "CN=Leaf"), "code-signing");
  return kLeaf;
}

bool CertificateFile(std::string_view file) {
  Accepted(SubjectOfCertificate(AsBytes(file)));
  const auto all = pki::ParseCertificates(AsBytes(file));
  if (!Accepted(all)) return false;
  const Certificate& first = all->front();
  CHECK(!absl::StrContains(first.Describe(), '\n'));
  const auto subject = SubjectOfCertificate(AsBytes(first.der));
  if (subject.ok()) CHECK_EQ(subject->expires, first.not_after);
  return pki::CheckChain(first, *all, TrustInRoot(), pki::Purpose::kAny).ok();
}

// What is signed of a leaf, and of the CA between it and the root.
bool Chain(std::string_view input) {
  const auto [leaf_part, authority_part] = Halves(input);
  const auto leaf = Certificate::Parse(Signed(leaf_part));
  const auto authority = Certificate::Parse(Signed(authority_part));
  if (!Accepted(leaf) || !Accepted(authority)) return false;
  if (!pki::CheckChain(*leaf, {*authority}, TrustInRoot(),
                       pki::Purpose::kSigningFiles)
           .ok()) {
    return false;
  }
  CHECK_OK(leaf->CheckValidAt(kNow));
  if (!leaf->NamesAsIssuer(Root())) {
    CHECK(leaf->NamesAsIssuer(*authority) && authority->is_authority);
    CHECK_OK(authority->CheckValidAt(kNow));
  }
  return true;
}

// A CA with name constraints, which Issue never writes.
std::string ConstrainedAuthority(const Certificate& model) {
  const auto subtree = [](AltName::Kind kind, std::string_view name) {
    return Sequence({Element(pki::Primitive(kind), {name})});
  };
  const std::string_view network("\xC0\x00\x02\x00\xFF\xFF\xFF\x00", 8);
  const std::string limits = Sequence(
      {Element(pki::Constructed(0), {subtree(AltName::kDns, "a.test"),
                                     subtree(AltName::kIp, network)}),
       Element(pki::Constructed(1), {subtree(AltName::kEmail, "b.test")})});
  const std::string extensions = Sequence(
      {pki::Extension(NID_basic_constraints, pki::Critical::kYes,
                      Sequence({Element(CBS_ASN1_BOOLEAN, {"\xFF"})})),
       pki::Extension(NID_name_constraints, pki::Critical::kYes, limits)});
  return Sequence(
      {Element(pki::Constructed(0), {pki::Integer(2)}), model.serial,
       Ed25519Signer().algorithm, model.issuer,
       Sequence({pki::Time(model.not_before), pki::Time(model.not_after)}),
       model.subject, model.public_key_info,
       Element(pki::Constructed(3), {extensions})});
}

std::vector<std::string> Chains() {
  const Certificate authority =
      Certify(HolderOf(Ed25519Signer(), "CN=Middle"), "intermediate");
  pki::Holder holder = HolderOf(Ed25519Signer(), "CN=www.a.test");
  const std::string named = Certify(holder, "email", authority).der;
  holder.alt_names.clear();
  const std::string bare = Certify(holder, "code-signing", authority).der;
  return {Both(SignedPart(named), SignedPart(authority.der)),
          Both(SignedPart(named), ConstrainedAuthority(authority)),
          Both(SignedPart(bare), ConstrainedAuthority(authority))};
}

// A certificate that is issued for it has its subject and its key.
bool RequestFile(std::string_view file) {
  const auto holder = pki::ParseRequest(AsBytes(file));
  if (!Accepted(holder)) return false;
  const auto issued =
      pki::Issue(Ed25519Signer(), &Root(), *holder,
                 {.profile = *pki::FindProfile("client"), .now = kNow});
  if (!Accepted(issued)) return false;
  CHECK(issued->subject == holder->subject && !issued->is_authority &&
        issued->public_key_info == holder->public_key_info);
  CHECK_OK(pki::CheckChain(*issued, {}, TrustInRoot(), pki::Purpose::kAny));
  return true;
}

absl::Status CheckLeafAgainst(std::string_view crl_file) {
  pki::Trust trust = TrustInRoot();
  ABSL_ASSIGN_OR_RETURN(trust.crls, pki::Crl::ParseAll(AsBytes(crl_file)));
  CHECK(!trust.crls.empty());
  return pki::CheckChain(Leaf(), {}, trust, pki::Purpose::kAny);
}

std::string CrlOf(const std::vector<pki::Revocation>& revocations) {
  return pki::MakeCrl(Ed25519Signer(), Root(), revocations,
                      {1, kNow, kNow + pki::kDay})
      .value();
}

// They make a CRL that can be read.
bool Revocations(std::string_view text) {
  const auto list = pki::ParseRevocations(text, kNow);
  if (!Accepted(list)) return false;
  CHECK(std::ranges::adjacent_find(*list, std::ranges::greater_equal(),
                                   &pki::Revocation::serial) == list->end());
  CHECK_OK(CheckLeafAgainst(CrlOf(*list)));
  return true;
}

// Its description, if that can be read at all, is the same name.
bool Name(std::string_view text) {
  const auto der = pki::EncodeName(text);
  if (!Accepted(der)) return false;
  const auto name = pki::FromDer<X509_NAME>(d2i_X509_NAME, *der);
  CHECK(name != nullptr);
  CHECK(pki::CopyName(name.get()).value() == *der);
  CHECK(pki::EncodeName(pki::DescribeName(name.get())).value_or(*der) == *der);
  return true;
}

bool AlternativeName(std::string_view text) {
  bool accepted = false;
  for (const auto kind :
       {AltName::kDns, AltName::kIp, AltName::kEmail, AltName::kUri}) {
    accepted |= Accepted(pki::EncodeAltName({kind, std::string(text)}));
  }
  if (accepted) CHECK(std::ranges::all_of(text, absl::ascii_isgraph));
  return accepted;
}

bool Date(std::string_view text) {
  const auto time = pki::ParseDate(text);
  if (!Accepted(time)) return false;
  CHECK(!absl::StrContains(text, '\0'));
  CHECK_EQ(absl::ToUnixSeconds(pki::ParseDate(pki::FormatDate(*time)).value()),
           absl::ToUnixSeconds(*time));
  return true;
}

std::vector<Parser> Parsers() {
  const auto request = [](const pki::Signer& signer) {
    return pki::MakeRequest(signer, HolderOf(signer, "CN=New,O=A")).value();
  };
  const std::string small_request = request(Ed25519Signer());
  const std::string revocations =
      "serial,date,reason\r\n5F3A09 2025-01-31T09:30:00Z keyCompromise # A.\n"
      "\"0x80:01\";2024-02-29 12:00;Key Compromise\n";
  const std::string crl =
      CrlOf(pki::ParseRevocations(revocations, kNow).value());
  return {
      {"certificate",
       {Leaf().der, EncodePem(kCertificateLabel, AsBytes(Leaf().der)),
        Certify(HolderOf(MlDsaSigner(), "CN=Large"), "server").der},
       CertificateFile},
      {"chain", Chains(), Chain},
      {"request",
       {request(MlDsaSigner()),
        EncodePem(pki::kRequestLabel, AsBytes(small_request))},
       RequestFile},
      {"request-signed",
       {SignedPart(small_request)},
       [](std::string_view part) { return RequestFile(Signed(part)); }},
      {"crl",
       {crl, EncodePem(pki::kCrlLabel, AsBytes(crl))},
       [](std::string_view file) { return CheckLeafAgainst(file).ok(); }},
      {"crl-signed",
       {SignedPart(crl)},
       [](std::string_view part) {
         return CheckLeafAgainst(Signed(part)).ok();
       }},
      {"revocations", {revocations}, Revocations},
      {"name",
       {R"(CN=R\,\C3\A9, O=Example, C=GB)", "/DC=test/emailAddress=a@a.test"},
       Name},
      {"alt-name",
       {"*.a.test", "192.0.2.1", "::1", "a@a.test", "https://a.test/?a"},
       AlternativeName},
      {"date", {"2026-01-31", "2026-01-31T09:30:00.5+01:00"}, Date},
  };
}

const Target kTarget("x509", Parsers);

}  // namespace
}  // namespace pqsign::fuzz
