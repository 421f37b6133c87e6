// The grammar of `pqsign cert`, `cms`, `git`, `jws` and `jwks`. CLI11 is slow
// to compile, so only main.cc includes this.

#ifndef PQSIGN_CLIENT_CLI_PKI_GRAMMAR_H_
#define PQSIGN_CLIENT_CLI_PKI_GRAMMAR_H_

#include <CLI/CLI.hpp>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "client/cli/cert.h"
#include "client/cli/cms.h"
#include "client/cli/git.h"
#include "client/cli/jws.h"
#include "client/cli/pki_files.h"
#include "client/connection_options.h"
#include "client/flags.h"
#include "client/program.h"

namespace pqsign {

class PkiGrammar {
 public:
  // Parsing sets `chosen`, which borrows `daemon` and this object.
  PkiGrammar(const ConnectionOptions& daemon, std::function<Outcome()>& chosen)
      : daemon_(daemon), chosen_(chosen) {}

  void AddTo(CLI::App& app) {
    AddCert(AddGroup(app, "cert", "Make requests, certificates and CRLs"));
    AddCms(AddGroup(app, "cms", "Sign and verify with detached CMS"));
    AddGit(app);
    AddJws(AddGroup(app, "jws", "Sign and verify with JWS"));
    CLI::App& jwks = Add(app, "jwks", "Print the JWKS of some keys",
                         [this] { return PrintJwks(daemon_, jws_); });
    jwks.add_option("NAME", jws_.keys, "Keys in the daemon")
        ->required()
        ->check(Ascii());
    AddOutput(jwks, jws_.output);
  }

 private:
  static constexpr int kMaxDays = 36525;

  static CLI::App& AddGroup(CLI::App& app, const char* name, const char* help) {
    return *app.add_subcommand(name, help)->require_subcommand(0, 1);
  }

  CLI::App& Add(CLI::App& parent, const char* name, const char* help,
                std::function<Outcome()> run) {
    return *parent.add_subcommand(name, help)
                ->callback([this, run = std::move(run)] { chosen_ = run; });
  }

  // An unset variable in a script must not pass for a flag that was left out.
  static CLI::Option* AddText(CLI::App& command, const char* name,
                              const char* type, const char* help,
                              std::function<void(const std::string&)> take) {
    return command
        .add_option(
            name,
            [take = std::move(take)](const CLI::results_t& values) {
              for (const std::string& value : values) take(value);
              return true;
            },
            help)
        ->type_name(type)
        ->check([](const std::string& text) {
          return text.empty() ? "must not be empty" : "";
        });
  }

  static CLI::Option* AddOne(CLI::App& command, const char* name,
                             const char* type, auto& value, const char* help) {
    return AddText(command, name, type, help,
                   [&value](const std::string& text) { value = text; });
  }

  static CLI::Option* AddFiles(CLI::App& command, const char* name,
                               Paths& paths, const char* help) {
    return AddText(command, name, "FILE", help,
                   [&paths](const std::string& path) { paths.push_back(path); })
        ->take_all();
  }

  // In decimal, where CLI11 would read 030 as 24.
  static void AddNumber(CLI::App& command, const char* name, auto& value,
                        uint64_t least, uint64_t most, const char* help) {
    AddText(command, name, "N", help, [=, &value](const std::string& text) {
      uint64_t number = 0;
      if (!absl::SimpleAtoi(text, &number) || number < least || number > most) {
        throw CLI::ValidationError(
            name,
            absl::StrCat("must be a whole number from ", least, " to ", most));
      }
      value = number;
    });
  }

  static void AddKey(CLI::App& command, std::string& key) {
    AddOne(command, "--key", "NAME", key, "A key in the daemon")
        ->required()
        ->check(Ascii());
  }

  static void AddKeyVersion(CLI::App& command, uint32_t& version) {
    AddNumber(command, "--key-version", version, 0, UINT32_MAX,
              "The key's version (default: the newest)");
  }

  static void AddOutput(CLI::App& command, Output& output) {
    AddOne(command, "-o,--output", "FILE", output.path,
           "Where to write (default: standard output)");
  }

  static void AddInput(CLI::App& command, const char* name, std::string& path,
                       const std::string& what) {
    command.add_option(name, path, what + "; - is standard input")->required();
  }

  static void AddTrust(CLI::App& command, TrustArguments& trust) {
    AddFiles(command, "--trust", trust.roots,
             "The roots to trust; may be repeated, as may the next two")
        ->required();
    AddFiles(command, "--chain", trust.others,
             "More certificates, which are not trusted");
    AddFiles(command, "--crl", trust.crls,
             "CRLs, of which one must be from the leaf's issuer");
    AddOne(command, "--at", "DATE", trust.at,
           "When the certificates must be valid (default: now)");
  }

  // Returns --subject.
  CLI::Option* AddNames(CLI::App& command) {
    const auto add = [&](const char* flag, const char* type,
                         pki::AltName::Kind kind) {
      AddText(command, flag, type, "An alternative name; may be repeated",
              [this, kind](const std::string& text) {
                cert_.alt_names.push_back({kind, text});
              })
          ->take_all();
    };
    CLI::Option* subject = AddOne(command, "--subject", "NAME", cert_.subject,
                                  "Such as \"CN=Root,O=Example\"");
    add("--dns", "NAME", pki::AltName::kDns);
    add("--ip", "ADDRESS", pki::AltName::kIp);
    add("--email", "ADDRESS", pki::AltName::kEmail);
    add("--uri", "URI", pki::AltName::kUri);
    return subject;
  }

  void AddCert(CLI::App& group) {
    CLI::App& csr = Add(group, "csr", "Make a certificate request",
                        [this] { return MakeCsr(daemon_, cert_); });
    CLI::App& self = Add(group, "self-sign", "Make a self-signed certificate",
                         [this] { return SelfSign(daemon_, cert_); });
    CLI::App& issue = Add(group, "issue", "Issue a certificate for a request",
                          [this] { return IssueCertificate(daemon_, cert_); });
    CLI::App& crl = Add(group, "crl", "Sign a revocation list",
                        [this] { return SignCrl(daemon_, cert_); });
    CLI::App& verify = Add(group, "verify", "Check a certificate's chain",
                           [this] { return VerifyCertificate(cert_); });
    for (CLI::App* command : {&csr, &self, &issue, &crl}) {
      AddKey(*command, cert_.key);
      AddOutput(*command, cert_.output);
      command->add_flag("--der", cert_.output.der, "Write DER, not PEM");
    }
    for (CLI::App* command : {&csr, &self}) {
      AddKeyVersion(*command, cert_.version);
      AddNames(*command)->required();
    }
    for (CLI::App* command : {&issue, &crl}) {
      AddOne(*command, "--issuer", "FILE", cert_.issuer,
             "The CA's certificate, which fixes the key's version")
          ->required();
    }
    AddOne(self, "--profile", "NAME", cert_.profile,
           "root (the default), server, client, code-signing or email");
    AddIssue(issue);
    for (CLI::App* command : {&self, &issue}) {
      AddNumber(*command, "--days", cert_.terms.days, 1, kMaxDays,
                "How long it lasts (default: the profile's)");
      AddNumber(*command, "--path-length", cert_.terms.path_length, 0, 255,
                "How many CAs may be below this one (default: any for a root, "
                "0 for an intermediate)");
    }

    AddInput(crl, "LIST", cert_.file, "Lines of serial, date and reason");
    crl.add_flag("--allow-empty", cert_.allow_empty,
                 "Take a list with no entries");
    AddNumber(crl, "--days", cert_.crl_days, 1, kMaxDays,
              "When the next is due (default: 7)");
    AddNumber(crl, "--number", cert_.crl_number, 0, UINT64_MAX,
              "Its number (default: the microseconds since 1970)");

    AddInput(verify, "FILE", cert_.file, "The certificate, then any others");
    AddTrust(verify, cert_.trust);
  }

  void AddIssue(CLI::App& issue) {
    AddInput(issue, "CSR", cert_.file, "The request");
    AddOne(issue, "--profile", "NAME", cert_.profile,
           "intermediate, server, client, code-signing or email")
        ->required();
    AddNames(issue)->description("In place of the request's subject");
    issue.add_flag(
        "--copy-names", cert_.copy_names,
        "Also grant the alternative names that the request asks for");
    AddOne(issue, "--crl-url", "URL", cert_.terms.crl_url,
           "Where the issuer's CRL is published");
    AddOne(issue, "--issuer-url", "URL", cert_.terms.issuer_url,
           "Where the issuer's certificate is published");
  }

  void AddCms(CLI::App& group) {
    CLI::App& sign = Add(group, "sign", "Sign a file under a certificate",
                         [this] { return SignCms(daemon_, cms_); });
    CLI::App& verify = Add(group, "verify", "Check a signature and its chain",
                           [this] { return VerifyCms(cms_); });
    for (CLI::App* command : {&sign, &verify}) {
      AddInput(*command, "FILE", cms_.file, "The content, of any size");
    }
    AddKey(sign, cms_.key);
    AddFiles(
        sign, "--cert", cms_.chain,
        "The signer's certificate, then its intermediates; may be repeated")
        ->required();
    AddOne(sign, "-o,--output", "FILE", cms_.signature_file,
           "For the signature (default: FILE.cms, or standard output if FILE "
           "is -)");
    sign.add_flag("--der", cms_.der, "Write DER, not PEM");
    AddOne(verify, "--signature", "FILE", cms_.signature_file,
           "The signature (default: FILE.cms)");
    AddTrust(verify, cms_.trust);
  }

  void AddGit(CLI::App& app) {
    CLI::App& git = Add(app, "git", "Answer git, as its gpg.x509.program",
                        [this] { return AnswerGit(daemon_, git_); });
    AddNumber(git, "--status-fd", git_.status_fd, 1, 2,
              "Where GnuPG's status lines go");
    git.add_flag("-b,-s,-a", "Detached, signed and in PEM, as it always is");
    CLI::App& either = *git.add_option_group("Action")->require_option(1);
    AddOne(either, "-u", "NAME", git_.key, "Sign with this key")
        ->check(Ascii());
    AddOne(either, "--verify", "FILE", git_.signature_file,
           "Check this signature");
    git.add_option("CONTENT", "Always standard input")
        ->check([](const std::string& path) {
          return path == kStandardStream ? "" : "must be -";
        });
  }

  void AddJws(CLI::App& group) {
    CLI::App& sign = Add(group, "sign", "Make a compact JWS",
                         [this] { return SignJws(daemon_, jws_); });
    AddKey(sign, jws_.key);
    AddKeyVersion(sign, jws_.version);
    AddOne(sign, "--type", "TYP", jws_.type, "The header's typ, such as JWT");
    AddInput(sign, "FILE", jws_.file, "The payload");
    CLI::App& verify =
        Add(group, "verify", "Check a JWS, and print its payload",
            [this] { return VerifyJws(jws_); });
    AddOne(verify, "--jwks", "FILE", jws_.key_set, "The keys to trust")
        ->required();
    AddInput(verify, "FILE", jws_.file, "The JWS");
    for (CLI::App* command : {&sign, &verify}) AddOutput(*command, jws_.output);
  }

  const ConnectionOptions& daemon_;
  std::function<Outcome()>& chosen_;
  CertArguments cert_;
  CmsArguments cms_;
  GitArguments git_;
  JwsArguments jws_;
};

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_PKI_GRAMMAR_H_
