#include "formats/pem.h"

#include <openssl/base64.h>
#include <openssl/bio.h>
#include <openssl/bytestring.h>
#include <openssl/pem.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/text.h"
#include "formats/der.h"

namespace pqsign {
namespace {

constexpr std::string_view kEncryptedKeyLabel = "ENCRYPTED PRIVATE KEY";
constexpr size_t kMaxLabelSize = 64;

// A label comes from the file, so it is escaped before a terminal sees it.
std::string Quoted(std::string_view label) {
  return absl::StrCat("\"", absl::CHexEscape(label), "\"");
}

absl::Status EncryptedKey() {
  return absl::InvalidArgumentError(
      "the file holds an encrypted private key: pass it through `openssl pkey` "
      "first");
}

// Tells the structures apart by the tags of their first two fields.
absl::StatusOr<std::string_view> LabelOfDer(CBS fields) {
  CBS contents;
  unsigned first = 0;
  unsigned second = 0;
  if (CBS_get_any_asn1(&fields, &contents, &first) &&
      CBS_get_any_asn1(&fields, &contents, &second)) {
    if (first == CBS_ASN1_SEQUENCE) {
      if (second == CBS_ASN1_BITSTRING) return kPublicKeyLabel;
      if (second == CBS_ASN1_SEQUENCE) return kCertificateLabel;
      if (second == CBS_ASN1_OCTETSTRING) return kEncryptedKeyLabel;
    }
    if (first == CBS_ASN1_INTEGER && second == CBS_ASN1_SEQUENCE &&
        CBS_peek_asn1_tag(&fields, CBS_ASN1_OCTETSTRING)) {
      return kPrivateKeyLabel;
    }
  }
  return absl::InvalidArgumentError(
      "this DER is not a PKCS#8 key, a public key or a certificate (unpack a "
      "PKCS#12 file with `openssl pkcs12`)");
}

// The label, if `line` is "-----KEYWORD label-----".
std::optional<std::string> Boundary(std::string_view line,
                                    std::string_view opening) {
  if (!absl::StartsWithIgnoreCase(line, opening)) return std::nullopt;
  line.remove_prefix(opening.size());
  if (!absl::ConsumeSuffix(&line, "-----") || line.size() > kMaxLabelSize) {
    return std::nullopt;
  }
  return absl::AsciiStrToUpper(line);
}

absl::StatusOr<PemBlock> DecodeBody(std::string label,
                                    const WipedBytes& base64) {
  PemBlock block = {.label = std::move(label),
                    .der = WipedBytes(base64.size())};
  size_t size = 0;
  if (base64.empty() ||
      !EVP_DecodeBase64(block.der.data(), &size, block.der.size(),
                        base64.data(), base64.size())) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the PEM block ", Quoted(block.label), " is not valid base64"));
  }
  block.der.resize(size);
  return block;
}

// BoringSSL's PEM_read_bio refuses blank and indented lines, and leaves pieces
// of a private key on the stack. So the lines are framed here, and only the
// base64 is left to it.
absl::StatusOr<std::vector<PemBlock>> DecodePem(std::string_view text) {
  std::vector<PemBlock> blocks;
  std::optional<std::string> label;  // Set inside a block.
  WipedBytes base64;
  for (std::string_view line : absl::StrSplit(text, absl::ByAnyChar("\r\n"))) {
    line = Trimmed(line);
    if (!label.has_value()) {
      label = Boundary(line, "-----BEGIN ");
    } else if (Boundary(line, "-----END ") == label) {
      ABSL_ASSIGN_OR_RETURN(PemBlock block, DecodeBody(*label, base64));
      blocks.push_back(std::move(block));
      label.reset();
      base64.clear();
    } else if (line == "Proc-Type: 4,ENCRYPTED") {  // RFC 1421's way.
      return EncryptedKey();
    } else {
      base64.insert(base64.end(), line.begin(), line.end());
    }
  }
  if (label.has_value()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the PEM block ", Quoted(*label),
                     " has no matching END line: is the file cut short?"));
  }
  return blocks;
}

absl::Status ExplainNoBlocks(std::string_view text) {
  if (absl::StripAsciiWhitespace(text).empty()) {
    return absl::InvalidArgumentError("the file is empty");
  }
  ABSL_RETURN_IF_ERROR(CheckNotUtf16(text));
  return absl::InvalidArgumentError(
      "the file is neither PEM (it has no -----BEGIN line) nor complete DER");
}

}  // namespace

std::string EncodePem(std::string_view label, ByteView der) {
  const bssl::UniquePtr<BIO> out(BIO_new(BIO_s_mem()));
  const uint8_t* text = nullptr;
  size_t size = 0;
  CHECK(out != nullptr &&
        PEM_write_bio(out.get(), std::string(label).c_str(), "", der.data(),
                      static_cast<int64_t>(der.size())) > 0 &&
        BIO_mem_contents(out.get(), &text, &size));
  return std::string(AsText({text, size}));
}

absl::StatusOr<std::vector<PemBlock>> DecodeBlocks(ByteView file) {
  std::vector<PemBlock> blocks;
  // DER first: a certificate may carry PEM text in one of its fields.
  if (CBS fields; OpenSequence(file, &fields)) {
    ABSL_ASSIGN_OR_RETURN(const std::string_view label, LabelOfDer(fields));
    blocks.push_back({.label = std::string(label),
                      .der = WipedBytes(file.begin(), file.end())});
    return blocks;
  }
  ABSL_ASSIGN_OR_RETURN(blocks, DecodePem(AsText(file)));
  if (blocks.empty()) return ExplainNoBlocks(AsText(file));
  return blocks;
}

absl::StatusOr<PemBlock> DecodeOneBlock(
    ByteView file, std::initializer_list<std::string_view> labels) {
  ABSL_ASSIGN_OR_RETURN(std::vector<PemBlock> blocks, DecodeBlocks(file));
  const std::string found = blocks.front().label;
  const std::string wanted = absl::StrJoin(
      labels, " or ", [](std::string* out, std::string_view label) {
        out->append(Quoted(label));
      });
  std::erase_if(blocks, [labels](const PemBlock& block) {
    return std::ranges::find(labels, block.label) == labels.end();
  });
  if (blocks.empty() && found == kEncryptedKeyLabel) {
    return EncryptedKey();
  }
  if (blocks.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the file holds a ", Quoted(found), ", not a ", wanted));
  }
  if (std::ranges::count(blocks, blocks.front()) != std::ssize(blocks)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the file holds ", blocks.size(), " blocks of ", wanted,
                     ": keep only the one that you mean"));
  }
  return std::move(blocks.front());
}

}  // namespace pqsign
