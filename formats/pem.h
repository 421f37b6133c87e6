// The files that keys and certificates come in: PEM (RFC 7468), or bare DER.

#ifndef PQSIGN_FORMATS_PEM_H_
#define PQSIGN_FORMATS_PEM_H_

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/wiped_bytes.h"
#include "core/bytes.h"

namespace pqsign {

inline constexpr std::string_view kCertificateLabel = "CERTIFICATE";
inline constexpr std::string_view kPrivateKeyLabel = "PRIVATE KEY";
inline constexpr std::string_view kPublicKeyLabel = "PUBLIC KEY";

struct PemBlock {
  std::string label;  // In upper case.
  WipedBytes der;

  bool operator==(const PemBlock&) const = default;
};

// For public data: the copies made on the way are not wiped.
std::string EncodePem(std::string_view label, ByteView der);

// The blocks of a file, of which there is at least one. Text around them and
// white space inside them are ignored. A DER file is one block, labelled by its
// shape. Fails with InvalidArgument, and names the cause.
absl::StatusOr<std::vector<PemBlock>> DecodeBlocks(ByteView file);

// The file's one block that has any of `labels`. Also fails if there is none,
// saying what the file holds instead, or if there are several that differ.
absl::StatusOr<PemBlock> DecodeOneBlock(
    ByteView file, std::initializer_list<std::string_view> labels);

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_PEM_H_
