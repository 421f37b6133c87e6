#include "client/cli/algorithms.h"

#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "client/client.h"

namespace pqsign {
namespace {

void PrintRow(const auto&... cells) {
  std::cout << Printable(
                   absl::StrFormat("%-26s %-12s %6s %7s %7s  %s", cells...))
            << '\n';
}

std::string StatusOf(const v1::Algorithm& algorithm) {
  return absl::AsciiStrToLower(absl::StripPrefix(
      v1::Algorithm::Status_Name(algorithm.status()), "STATUS_"));
}

std::string Abilities(const v1::Algorithm& algorithm) {
  const bool signs = algorithm.kind() == v1::Algorithm::KIND_SIGNATURE;
  std::vector<std::string> words = {signs ? "sign" : "kem"};
  const auto add = [&words](bool present, std::string_view word) {
    if (present) words.emplace_back(word);
  };
  add(algorithm.takes_context(), "context");
  add(algorithm.takes_mu(), "mu");
  add(algorithm.takes_any_prehash(), "prehash");
  add(!algorithm.own_prehash().empty(),
      absl::StrCat("prehash:", algorithm.own_prehash()));
  add(algorithm.can_be_deterministic(), "deterministic");
  add(!algorithm.oid().empty(), "pem");
  add(!algorithm.constant_time(), "(not constant-time)");
  add(!algorithm.allowed(), "(not allowed)");
  return absl::StrJoin(words, " ");
}

}  // namespace

Outcome ListAlgorithms(const ConnectionOptions& daemon) {
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  ABSL_ASSIGN_OR_RETURN(const auto list, client.ListAlgorithms());
  PrintRow("ALGORITHM", "STATUS", "PUBLIC", "PRIVATE", "OUTPUT", "ABILITIES");
  for (const v1::Algorithm& algorithm : list.algorithms()) {
    PrintRow(
        algorithm.name(), StatusOf(algorithm),
        absl::StrCat(algorithm.public_key_size()),
        absl::StrCat(algorithm.private_key_size() != 0
                         ? algorithm.private_key_size()
                         : algorithm.seed_size()),
        absl::StrCat(algorithm.signature_size_varies() ? "<=" : "",
                     algorithm.signature_size() + algorithm.ciphertext_size()),
        Abilities(algorithm));
  }
  return Verdict::kSuccess;
}

}  // namespace pqsign
