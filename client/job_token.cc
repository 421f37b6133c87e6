#include "client/job_token.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/bearer.h"
#include "common/https.h"
#include "formats/strict_json.h"
#include "nlohmann/json.hpp"

namespace pqsign {
namespace {

constexpr std::chrono::milliseconds kPause(250);
constexpr double kLongestUseSeconds = 60;

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// From the token's own two times, so that our clock need not agree.
std::chrono::milliseconds HalfLife(std::string_view token) {
  const std::vector<std::string_view> parts = absl::StrSplit(token, '.');
  double seconds = kLongestUseSeconds;
  if (std::string json;
      parts.size() == 3 && absl::WebSafeBase64Unescape(parts[1], &json)) {
    auto claims = ParseJsonObject(json, "").value_or(nlohmann::json());
    if (claims["exp"].is_number() && claims["iat"].is_number()) {
      seconds = std::clamp(
          (claims["exp"].get<double>() - claims["iat"].get<double>()) / 2, 1.0,
          kLongestUseSeconds);
    }
  }
  return std::chrono::ceil<std::chrono::milliseconds>(
      std::chrono::duration<double>(seconds));
}

}  // namespace

absl::StatusOr<FreshToken> FetchJobToken(const std::string& audience,
                                         Patience patience) {
  const std::string url = Variable("ACTIONS_ID_TOKEN_REQUEST_URL");
  const std::string secret = Variable("ACTIONS_ID_TOKEN_REQUEST_TOKEN");
  if (url.empty() || secret.empty()) {
    return absl::FailedPreconditionError(
        "an audience is set, but there is no job's token: in GitHub Actions, "
        "grant the permission `id-token: write`; in GitLab, name PQSIGN_TOKEN "
        "under `id_tokens`");
  }
  if (!std::ranges::all_of(secret, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError(
        "ACTIONS_ID_TOKEN_REQUEST_TOKEN is not one word of ASCII");
  }
  const auto deadline = std::chrono::steady_clock::now() + patience.in_all;
  const auto left = [deadline] {
    return std::chrono::ceil<std::chrono::milliseconds>(
        deadline - std::chrono::steady_clock::now());
  };
  absl::StatusOr<std::string> body;
  for (int attempt = 1;; ++attempt) {
    body = HttpsGet(WithParameter(url, "audience", audience), SystemRoots(),
                    /*stop=*/{}, secret, std::min(left(), kHttpsTimeout));
    const std::chrono::milliseconds pause = attempt * kPause;
    if (body.ok() || attempt >= patience.attempts || left() <= pause) break;
    std::this_thread::sleep_for(pause);
  }
  if (!body.ok()) {
    return absl::UnavailableError(
        absl::StrCat("cannot get the job's token: ", body.status().message()));
  }
  ABSL_ASSIGN_OR_RETURN(
      const nlohmann::json answer,
      ParseJsonObject(*body, "the answer with the job's token"));
  ABSL_ASSIGN_OR_RETURN(const std::string token,
                        CleanToken(StringMember(answer, "value")));
  return FreshToken{token, HalfLife(token)};
}

}  // namespace pqsign
