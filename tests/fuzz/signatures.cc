// CMS signatures, JWS and their key sets, and the JSON under those.

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/status/status_macros.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "formats/pem.h"
#include "formats/pki/asn1.h"
#include "formats/pki/cms.h"
#include "formats/pki/jose.h"
#include "formats/strict_json.h"
#include "tests/fuzz/authority.h"
#include "tests/fuzz/target.h"

namespace pqsign::fuzz {
namespace {

constexpr std::string_view kContent = "content";

const pki::Certificate& Leaf() {
  static const pki::Certificate kLeaf =
      Certify(HolderOf(MlDsaSigner(), "CN=Leaf"), "code-signing");
  return kLeaf;
}

const pki::SignedData& Genuine() {
  static const pki::SignedData kData =
      pki::SignedData::Decode(
          pki::SignDetached(
              MlDsaSigner(), {Leaf()}, kNow,
              [](pki::ContentSink sink) { return sink(AsBytes(kContent)); })
              .value())
          .value();
  return kData;
}

absl::Status VerifyCms(std::string_view file, std::string_view content) {
  static const pki::Trust kTrust = TrustInRoot();
  ABSL_ASSIGN_OR_RETURN(auto verifier, pki::DetachedVerifier::Create(
                                           AsBytes(file), {Leaf()}, kTrust));
  verifier.Update(AsBytes(content));
  return verifier.Finish();
}

// No signature is good for two contents.
bool CmsFile(std::string_view file) {
  if (!VerifyCms(file, kContent).ok()) return false;
  CHECK(!VerifyCms(file, "other content").ok());
  return true;
}

// The genuine one, with no certificates, and with these signed in its place.
std::string CmsOver(std::string_view attributes, std::string_view message) {
  pki::SignedData data = Genuine();
  data.certificates.clear();
  data.attributes = attributes;
  data.signature = MlDsaSigner().sign(AsBytes(message)).value();
  return data.Encode();
}

bool CmsAttributes(std::string_view contents) {
  const std::string set = pki::Element(CBS_ASN1_SET, {contents});
  return CmsFile(CmsOver(set, set));
}

bool CmsContent(std::string_view content) {
  return VerifyCms(CmsOver("", content), content).ok();
}

bool CmsStructure(std::string_view ber) {
  const auto data = pki::SignedData::Decode(ber);
  if (!Accepted(data)) return false;
  if (data->signer_id.starts_with('\x30')) {
    const auto again = pki::SignedData::Decode(data->Encode()).value();
    CHECK(again.signer_id == data->signer_id &&
          again.attributes == data->attributes &&
          again.signature == data->signature);
  }
  return true;
}

std::string_view ContentsOf(std::string_view element) {
  CBS in = ToCbs(AsBytes(element));
  CBS contents;
  CHECK(CBS_get_any_asn1(&in, &contents, nullptr));
  return pki::View(contents);
}

std::vector<std::string> CmsStructures() {
  pki::SignedData data = Genuine();
  data.certificates = {Root()};
  data.signature = "short";
  const std::string der = data.Encode();
  return {der, absl::StrCat("\x30\x80", ContentsOf(der), std::string(2, 0))};
}

std::string KeySetText() {
  const std::array keys = {
      DecodePublicKey(AsBytes(MlDsaSigner().public_key_info)).value()};
  return pki::EncodeJwks(keys).value();
}

bool KeySet(std::string_view json) {
  const auto keys = pki::ParseJwks(json);
  if (!Accepted(keys)) return false;
  const std::array first = {keys->at(0).key};
  CHECK(pki::ParseJwks(pki::EncodeJwks(first).value()).value()[0].key.raw ==
        first[0].raw);
  return true;
}

bool Jws(std::string_view text) {
  static const auto kKeys = pki::ParseJwks(KeySetText()).value();
  const auto content = pki::VerifyJws(text, kKeys);
  if (!Accepted(content)) return false;
  CHECK_EQ(content->payload, kContent);
  return true;
}

std::string JwsWith(std::string_view header) {
  const std::string start = absl::StrCat(absl::WebSafeBase64Escape(header), ".",
                                         absl::WebSafeBase64Escape(kContent));
  return absl::StrCat(
      start, ".",
      absl::WebSafeBase64Escape(MlDsaSigner().sign(AsBytes(start)).value()));
}

bool JwtClaims(std::string_view text) {
  return Accepted(pki::CheckJwtTimes(
      {.payload = std::string(text), .is_claims = true}, kNow));
}

bool Json(std::string_view text) {
  const auto object = ParseJsonObject(text, "the text");
  if (!Accepted(object)) return false;
  CHECK(!absl::StrContains(text, '\0'));
  CHECK(ParseJsonObject(object->dump(), "the copy").value() == *object);
  return true;
}

std::vector<Parser> Parsers() {
  const std::string attributes = Genuine().attributes;
  const std::string header = R"({"alg":"ML-DSA-44","kid":"","typ":"JWT"})";
  return {
      {"cms",
       {Genuine().Encode(),
        EncodePem(pki::kCmsLabel, AsBytes(Genuine().Encode()))},
       CmsFile},
      {"cms-structure", CmsStructures(), CmsStructure},
      {"cms-attributes", {std::string(ContentsOf(attributes))}, CmsAttributes},
      {"cms-content", {Root().subject}, CmsContent},
      {"jwks", {KeySetText()}, KeySet},
      {"jws", {JwsWith(header)}, Jws},
      {"jws-header",
       {header},
       [](std::string_view text) { return Jws(JwsWith(text)); }},
      {"json", {R"({"a":[1,-2.5e3,true,null,{"b":"\u00e9\n"}]})"}, Json},
      {"jwt-claims", {R"({"exp":9e9,"nbf":1})"}, JwtClaims},
  };
}

const Target kTarget("signatures", Parsers);

}  // namespace
}  // namespace pqsign::fuzz
