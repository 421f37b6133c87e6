#include "client/cli/git.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <iostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/cms.h"
#include "common/input_file.h"
#include "formats/pki/cms.h"

namespace pqsign {
namespace {

absl::StatusOr<std::string> AskGitForSettings() {
  constexpr const char* kCommand =
      R"(git config -z --type=path --get-regexp '^pqsign\.')";
  // NOLINTNEXTLINE(bugprone-command-processor): nothing in it is the user's.
  FILE* pipe = popen(kCommand, "re");
  if (pipe == nullptr) return absl::ErrnoToStatus(errno, "git config");
  std::string text;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) text += static_cast<char>(c);
  const int status = pclose(pipe);
  // 1 means that none is set.
  if (!WIFEXITED(status) || WEXITSTATUS(status) > 1) {
    return absl::UnknownError("cannot read git's configuration");
  }
  return text;
}

absl::StatusOr<CmsArguments> ReadSettings(const GitArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(const std::string text, AskGitForSettings());
  CmsArguments cms;
  cms.key = arguments.key;
  cms.file = kStandardStream;
  cms.signature_file = arguments.signature_file;
  for (const std::string_view entry :
       absl::StrSplit(text, '\0', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> setting =
        absl::StrSplit(entry, absl::MaxSplits('\n', 1));
    const auto& [name, path] = setting;
    if (name == "pqsign.certificate") {
      cms.chain = {path};  // The last wins, as with user.signingKey.
    } else if (name == "pqsign.trust") {
      cms.trust.roots.push_back(path);
    } else if (name == "pqsign.crl") {
      cms.trust.crls.push_back(path);
    } else {
      return absl::InvalidArgumentError(absl::StrCat(
          "git's setting ", name,
          " is not one of pqsign.certificate, pqsign.trust and pqsign.crl"));
    }
    // git runs this in the work tree, whose files are the signer's to choose.
    if (!path.starts_with('/')) {
      return absl::InvalidArgumentError(
          absl::StrCat("git's setting ", name,
                       " must be an absolute path, and is \"", path, "\""));
    }
  }
  return cms;
}

// A line of GnuPG's status protocol. A signer's name cannot start another.
void Report(const GitArguments& arguments, const auto&... words) {
  (arguments.status_fd == STDOUT_FILENO ? std::cout : std::cerr)
      << "[GNUPG:] " << Printable(absl::StrCat(words...)) << '\n';
}

// git's verify-commit passes GOODSIG whatever the trust, so an unknown root
// gets ERRSIG.
std::string_view Keyword(const absl::Status& status) {
  if (status.ok()) return "GOODSIG";
  if (absl::IsDataLoss(status)) return "BADSIG";
  if (absl::IsOutOfRange(status)) return "EXPKEYSIG";
  if (absl::IsPermissionDenied(status)) return "REVKEYSIG";
  return "ERRSIG";
}

Outcome SignForGit(const ConnectionOptions& daemon,
                   const GitArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(const CmsArguments cms, ReadSettings(arguments));
  if (cms.chain.empty()) {
    return absl::FailedPreconditionError(
        "name the signer's certificate with `git config pqsign.certificate "
        "FILE`, and its key with user.signingKey");
  }
  ABSL_RETURN_IF_ERROR(WriteCms(daemon, cms, pki::kGitLabel));
  // git looks for the second after a line break.
  Report(arguments, "BEGIN_SIGNING");
  Report(arguments, "SIG_CREATED D");
  return Verdict::kSuccess;
}

absl::StatusOr<CmsFinding> Examine(const GitArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(const CmsArguments cms, ReadSettings(arguments));
  if (!cms.trust.roots.empty()) return ExamineCms(cms);
  return absl::FailedPreconditionError(
      "nothing is trusted: name a root with `git config pqsign.trust FILE`");
}

// Every failure is reported, or git would show the commit as unsigned.
Outcome VerifyForGit(const GitArguments& arguments) {
  Report(arguments, "NEWSIG");
  const absl::StatusOr<CmsFinding> found = Examine(arguments);
  if (!found.ok() || !found->claimed_signer.has_value()) {
    Report(arguments, "ERRSIG unknown -");
  } else {
    Report(arguments, Keyword(found->status), " ",
           found->claimed_signer->Fingerprint(), " ",
           found->claimed_signer->SubjectText());
  }
  if (!found.ok()) return found.status();
  if (!found->status.ok()) {
    Complain(absl::StrCat("the signature does not verify: ",
                          found->status.message()));
    return Verdict::kNotVerified;
  }
  Report(arguments, "VALIDSIG ", found->claimed_signer->Fingerprint(), " -");
  Report(arguments, "TRUST_FULLY 0 chain");
  Complain("good signature under " + found->claimed_signer->Describe());
  return Verdict::kSuccess;
}

}  // namespace

std::vector<char*> WithGitCommand(int argc, char** argv) {
  static char command[] = "git";
  std::vector<char*> arguments(argv, argv + argc);
  if (argc > 1 && std::string_view(argv[1]).starts_with("--status-fd=")) {
    arguments.insert(arguments.begin() + 1, command);
  }
  return arguments;
}

Outcome AnswerGit(const ConnectionOptions& daemon,
                  const GitArguments& arguments) {
  return arguments.signature_file.empty() ? SignForGit(daemon, arguments)
                                          : VerifyForGit(arguments);
}

}  // namespace pqsign
