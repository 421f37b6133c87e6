// The grammar of `pqsign cert`, `cms`, `git`, `jws` and `jwks`.

#ifndef PQSIGN_CLIENT_CLI_PKI_GRAMMAR_H_
#define PQSIGN_CLIENT_CLI_PKI_GRAMMAR_H_

#include <CLI/CLI.hpp>
#include <cstdint>
#include <string>
#include <vector>

#include "client/cli/cert.h"
#include "client/cli/cms.h"
#include "client/cli/git.h"
#include "client/cli/grammar.h"
#include "client/cli/jws.h"
#include "client/cli/pki_files.h"
#include "client/flags.h"

namespace pqsign {

inline void AddOutput(CLI::App& command, Output& output) {
  AddText(command, "-o,--output", "FILE", output.path,
          "Where to write (default: standard output)");
}

inline void AddTrust(CLI::App& command, TrustArguments& trust) {
  AddText(command, "--trust", "FILE", trust.roots,
          "The roots to trust; may be repeated, as may the next two")
      ->required();
  AddText(command, "--chain", "FILE", trust.others,
          "More certificates, which are not trusted");
  AddText(command, "--crl", "FILE", trust.crls,
          "CRLs: none, or one from each CA on the chain");
  AddText(command, "--at", "DATE", trust.at,
          "When the certificates must be valid (default: now)");
}

// Returns --subject.
inline CLI::Option* AddNames(CLI::App& command, CertArguments& cert) {
  const auto add = [&](const char* flag, const char* type,
                       pki::AltName::Kind kind) {
    const auto take = [&cert, kind](const std::vector<std::string>& texts) {
      for (const std::string& text : texts) {
        cert.alt_names.push_back({kind, text});
      }
    };
    command
        .add_option_function<std::vector<std::string>>(
            flag, take, "An alternative name; may be repeated")
        ->type_name(type)
        ->allow_extra_args(false)
        ->check(NotEmpty());
  };
  CLI::Option* subject = AddText(command, "--subject", "NAME", cert.subject,
                                 "Such as \"CN=Root,O=Example\"");
  add("--dns", "NAME", pki::AltName::kDns);
  add("--ip", "ADDRESS", pki::AltName::kIp);
  add("--email", "ADDRESS", pki::AltName::kEmail);
  add("--uri", "URI", pki::AltName::kUri);
  return subject;
}

inline void AddIssue(CLI::App& issue, CertArguments& cert) {
  AddInput(issue, "CSR", cert.file, "The request");
  AddText(issue, "--profile", "NAME", cert.profile,
          "intermediate, server, client, code-signing or email")
      ->required();
  AddNames(issue, cert)->description("In place of the request's subject");
  issue.add_flag("--copy-names", cert.copy_names,
                 "Also grant the alternative names that the request asks for");
  AddText(issue, "--crl-url", "URL", cert.terms.crl_url,
          "Where the issuer's CRL is published");
  AddText(issue, "--issuer-url", "URL", cert.terms.issuer_url,
          "Where the issuer's certificate is published");
}

inline void AddCertCommands(CLI::App& app, Commands& commands,
                            CertArguments& cert) {
  constexpr int kMaxDays = 36525;
  CLI::App& group =
      AddGroup(app, "cert", "Make requests, certificates and CRLs");
  CLI::App& csr = commands.Add(group, "csr", "Make a certificate request",
                               MakeCsr, commands.daemon, cert);
  CLI::App& self =
      commands.Add(group, "self-sign", "Make a self-signed certificate",
                   SelfSign, commands.daemon, cert);
  CLI::App& issue =
      commands.Add(group, "issue", "Issue a certificate for a request",
                   IssueCertificate, commands.daemon, cert);
  CLI::App& crl = commands.Add(group, "crl", "Sign a revocation list", SignCrl,
                               commands.daemon, cert);
  CLI::App& verify = commands.Add(
      group, "verify", "Check a certificate's chain", VerifyCertificate, cert);
  for (CLI::App* command : {&csr, &self, &issue, &crl}) {
    AddKeyName(*command, cert.key)->required();
    AddOutput(*command, cert.output);
    command->add_flag("--der", cert.output.der, "Write DER, not PEM");
  }
  for (CLI::App* command : {&csr, &self}) {
    AddKeyVersion(*command, cert.version);
    AddNames(*command, cert)->required();
  }
  for (CLI::App* command : {&issue, &crl}) {
    AddText(*command, "--issuer", "FILE", cert.issuer,
            "The CA's certificate, which fixes the key's version")
        ->required();
  }
  AddText(self, "--profile", "NAME", cert.profile,
          "root (the default), server, client, code-signing or email");
  AddIssue(issue, cert);
  for (CLI::App* command : {&self, &issue}) {
    AddNumber(*command, "--days", cert.terms.days, 1, kMaxDays,
              "How long it lasts (default: the profile's)");
    AddNumber(*command, "--path-length", cert.terms.path_length, 0, 255,
              "How many CAs may be below this one (default: any for a root, "
              "0 for an intermediate)");
  }

  AddInput(crl, "LIST", cert.file, "Lines of serial, date and reason");
  crl.add_flag("--allow-empty", cert.allow_empty,
               "Take a list with no entries");
  AddNumber(crl, "--days", cert.crl_days, 1, kMaxDays,
            "When the next is due (default: 7)");
  AddNumber(crl, "--number", cert.crl_number, 0, UINT64_MAX,
            "Its number (default: the microseconds since 1970)");

  AddInput(verify, "FILE", cert.file, "The certificate, then any others");
  AddTrust(verify, cert.trust);
}

inline void AddCmsCommands(CLI::App& app, Commands& commands,
                           CmsArguments& cms) {
  CLI::App& group = AddGroup(app, "cms", "Sign and verify with detached CMS");
  CLI::App& sign =
      commands.Add(group, "sign", "Sign a file under a certificate", SignCms,
                   commands.daemon, cms);
  CLI::App& verify = commands.Add(
      group, "verify", "Check a signature and its chain", VerifyCms, cms);
  for (CLI::App* command : {&sign, &verify}) {
    AddInput(*command, "FILE", cms.file, "The content, of any size");
  }
  AddKeyName(sign, cms.key)->required();
  AddText(sign, "--cert", "FILE", cms.chain,
          "The signer's certificate, then its intermediates; may be repeated")
      ->required();
  AddText(sign, "-o,--output", "FILE", cms.signature_file,
          "For the signature (default: FILE.cms, or standard output if FILE "
          "is -)");
  sign.add_flag("--der", cms.der, "Write DER, not PEM");
  AddText(verify, "--signature", "FILE", cms.signature_file,
          "The signature (default: FILE.cms)");
  AddTrust(verify, cms.trust);
}

inline void AddGitCommand(CLI::App& app, Commands& commands,
                          GitArguments& arguments) {
  CLI::App& git =
      commands.Add(app, "git", "Answer git, as its gpg.x509.program", AnswerGit,
                   commands.daemon, arguments);
  AddNumber(git, "--status-fd", arguments.status_fd, 1, 2,
            "Where GnuPG's status lines go");
  git.add_flag("-b,-s,-a", "Detached, signed and in PEM, as it always is");
  CLI::App& either = *git.add_option_group("Action")->require_option(1);
  AddText(either, "-u", "NAME", arguments.key, "Sign with this key")
      ->check(Ascii());
  AddText(either, "--verify", "FILE", arguments.signature_file,
          "Check this signature");
  git.add_option("CONTENT", "Always standard input")
      ->check([](const std::string& path) {
        return path == kStandardStream ? "" : "must be -";
      });
}

inline void AddJwsCommands(CLI::App& app, Commands& commands,
                           JwsArguments& jws) {
  CLI::App& group = AddGroup(app, "jws", "Sign and verify with JWS");
  CLI::App& sign = commands.Add(group, "sign", "Make a compact JWS", SignJws,
                                commands.daemon, jws);
  AddKeyName(sign, jws.key)->required();
  AddKeyVersion(sign, jws.version);
  AddText(sign, "--type", "TYP", jws.type, "The header's typ, such as JWT");
  AddInput(sign, "FILE", jws.file, "The payload");
  CLI::App& verify = commands.Add(
      group, "verify", "Check a JWS, and print its payload", VerifyJws, jws);
  AddText(verify, "--jwks", "FILE", jws.key_set, "The keys to trust")
      ->required();
  AddInput(verify, "FILE", jws.file, "The JWS");
  for (CLI::App* command : {&sign, &verify}) AddOutput(*command, jws.output);

  CLI::App& jwks = commands.Add(app, "jwks", "Print the JWKS of some keys",
                                PrintJwks, commands.daemon, jws);
  jwks.add_option("NAME", jws.keys, "Keys in the daemon")
      ->required()
      ->check(Ascii());
  KeepOperands(jwks);
  AddOutput(jwks, jws.output);
}

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_PKI_GRAMMAR_H_
