#include "client/cli/jws.h"

#include <cstddef>
#include <string>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/cli/daemon_signer.h"
#include "client/files.h"
#include "common/input_file.h"
#include "formats/pki/jose.h"

namespace pqsign {
namespace {

constexpr size_t kMaxPayloadMebibytes = 16;
constexpr size_t kMaxJwsMebibytes = 24;
constexpr size_t kMaxKeySetMebibytes = 4;

Outcome Write(const JwsArguments& arguments, const std::string& contents) {
  ABSL_RETURN_IF_ERROR(ReplaceFile(arguments.output.path, AsBytes(contents)));
  return Verdict::kSuccess;
}

}  // namespace

Outcome SignJws(const ConnectionOptions& daemon,
                const JwsArguments& arguments) {
  ABSL_RETURN_IF_ERROR(CheckFiles({arguments.file}, arguments.output));
  ABSL_ASSIGN_OR_RETURN(const std::string payload,
                        ReadUpTo(arguments.file, kMaxPayloadMebibytes));
  ABSL_ASSIGN_OR_RETURN(
      const pki::Signer signer,
      SignerOfVersion(daemon, arguments.key, arguments.version));
  ABSL_ASSIGN_OR_RETURN(const std::string jws,
                        pki::SignJws(signer, AsBytes(payload), arguments.type));
  return Write(arguments, jws + '\n');
}

Outcome VerifyJws(const JwsArguments& arguments) {
  ABSL_RETURN_IF_ERROR(
      CheckFiles({arguments.file, arguments.key_set}, arguments.output));
  ABSL_ASSIGN_OR_RETURN(const std::string json,
                        ReadUpTo(arguments.key_set, kMaxKeySetMebibytes));
  ABSL_ASSIGN_OR_RETURN(const auto keys, pki::ParseJwks(json),
                        AboutFile(arguments.key_set, _));
  ABSL_ASSIGN_OR_RETURN(const std::string jws,
                        ReadUpTo(arguments.file, kMaxJwsMebibytes));
  const absl::StatusOr<pki::JwsContent> content = pki::VerifyJws(jws, keys);
  const absl::Status fault = content.ok()
                                 ? pki::CheckJwtTimes(*content, absl::Now())
                                 : content.status();
  if (fault.ok()) return Write(arguments, content->payload);
  Complain(absl::StrCat(
      arguments.file, ": ",
      content.ok() ? "" : "the signature does not verify: ", fault.message()));
  return Verdict::kNotVerified;
}

Outcome PrintJwks(const ConnectionOptions& daemon,
                  const JwsArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(const auto keys,
                        EnabledPublicKeys(daemon, arguments.keys));
  ABSL_ASSIGN_OR_RETURN(const std::string json, pki::EncodeJwks(keys));
  return Write(arguments, json + '\n');
}

}  // namespace pqsign
