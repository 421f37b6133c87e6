#include "client/cli/pki_files.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "client/files.h"
#include "formats/pem.h"
#include "formats/pki/crl.h"
#include "formats/pki/dates.h"

namespace pqsign {
namespace {

constexpr size_t kMaxCrlMebibytes = 256;

}  // namespace

Paths TrustArguments::With(Paths more) const {
  for (const Paths* paths : {&roots, &crls, &others}) {
    more.insert(more.end(), paths->begin(), paths->end());
  }
  return more;
}

absl::Status CheckInputs(const Paths& inputs) {
  if (std::ranges::count(inputs, kStandardStream) <= 1) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "only one file can come from standard input: name the others");
}

absl::Status CheckFiles(const Paths& inputs, const Output& output) {
  ABSL_RETURN_IF_ERROR(CheckInputs(inputs));
  const std::optional<FileId> written = OutputId(output.path);
  for (const std::string& input : inputs) {
    if (written && InputId(input) == written) {
      return absl::InvalidArgumentError(
          absl::StrCat(input, ": the output would overwrite this input"));
    }
  }
  return output.der ? CheckBinaryOutput(output.path, output.naming)
                    : CheckReplaceable(output.path, output.naming);
}

absl::StatusOr<std::string> ReadUpTo(const std::string& path,
                                     size_t mebibytes) {
  ABSL_ASSIGN_OR_RETURN(InputFile file, InputFile::Open(path));
  std::string contents;
  ABSL_RETURN_IF_ERROR(file.ReadPieces([&](ByteView piece) {
    if (contents.size() + piece.size() > mebibytes << 20U) {
      return absl::OutOfRangeError(
          absl::StrCat(path, ": over the limit of ", mebibytes, " MiB"));
    }
    contents += AsText(piece);
    return absl::OkStatus();
  }));
  return contents;
}

absl::StatusOr<pki::Certificates> ReadCertificates(const Paths& paths) {
  pki::Certificates all;
  for (const std::string& path : paths) {
    ABSL_ASSIGN_OR_RETURN(const WipedBytes file, ReadSmallFile(path));
    ABSL_ASSIGN_OR_RETURN(pki::Certificates read, pki::ParseCertificates(file),
                          AboutFile(path, _));
    std::ranges::move(read, std::back_inserter(all));
  }
  return all;
}

absl::StatusOr<pki::Trust> ReadTrust(const TrustArguments& arguments) {
  pki::Trust trust;
  if (!arguments.at.empty()) {
    ABSL_ASSIGN_OR_RETURN(trust.time, pki::ParseDate(arguments.at));
  }
  ABSL_ASSIGN_OR_RETURN(trust.roots, ReadCertificates(arguments.roots));
  for (const std::string& path : arguments.crls) {
    ABSL_ASSIGN_OR_RETURN(const std::string file,
                          ReadUpTo(path, kMaxCrlMebibytes));
    ABSL_ASSIGN_OR_RETURN(auto read, pki::Crl::ParseAll(AsBytes(file)),
                          AboutFile(path, _));
    std::ranges::move(read, std::back_inserter(trust.crls));
  }
  return trust;
}

absl::Status WriteObject(const Output& output, std::string_view label,
                         std::string_view der) {
  if (output.der) return ReplaceFile(output.path, AsBytes(der), output.naming);
  return ReplaceFile(output.path, AsBytes(EncodePem(label, AsBytes(der))),
                     output.naming);
}

}  // namespace pqsign
