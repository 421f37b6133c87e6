#include "common/https.h"

#include <curl/curl.h>
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace pqsign {
namespace {

using Long = long;  // NOLINT(google-runtime-int): libcurl's type for numbers.

constexpr curl_off_t kMaxSize = 1 << 20;

// Loading libcurl would add a sixth to every command's start, so it waits until
// it is needed. The daemon loads it at once, before its sandbox closes.
void* Libcurl() {
  static void* const library = dlopen("libcurl.so.4", RTLD_NOW);
  return library;
}

#define PQSIGN_CURL(function) \
  reinterpret_cast<decltype(&(function))>(dlsym(Libcurl(), #function))

size_t Append(const char* data, size_t /*one*/, size_t size, void* body) {
  static_cast<std::string*>(body)->append(data, size);
  return size;
}

int ShouldStop(void* stop, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

}  // namespace

std::filesystem::path SystemRoots() {
  const char* chosen = std::getenv("SSL_CERT_FILE");
  return chosen != nullptr && *chosen != '\0'
             ? chosen
             : "/etc/ssl/certs/ca-certificates.crt";
}

absl::StatusOr<std::string> HttpsGet(const std::string& url,
                                     const std::filesystem::path& roots,
                                     std::stop_token stop,
                                     const std::string& bearer,
                                     std::chrono::milliseconds timeout) {
  if (Libcurl() == nullptr) {
    return absl::FailedPreconditionError("cannot load libcurl.so.4");
  }
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(
      PQSIGN_CURL(curl_easy_init)(), PQSIGN_CURL(curl_easy_cleanup));
  CURLcode result = curl == nullptr ? CURLE_FAILED_INIT : CURLE_OK;
  const auto set = [&](CURLoption option, auto value) {
    if (result != CURLE_OK) return;
    result = PQSIGN_CURL(curl_easy_setopt)(curl.get(), option, value);
  };
  std::string body;
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "https");
  set(CURLOPT_USERAGENT, "pqsign");
  if (!bearer.empty()) {
    set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set(CURLOPT_XOAUTH2_BEARER, bearer.c_str());
  }
  // libcurl's own defaults are paths on the machine that built it.
  set(CURLOPT_CAINFO, roots.c_str());
  set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  set(CURLOPT_PROXY_CAINFO, SystemRoots().c_str());
  set(CURLOPT_NOSIGNAL, Long{1});
  set(CURLOPT_TIMEOUT_MS, std::max<Long>(timeout.count(), 1));  // 0 is never.
  set(CURLOPT_MAXFILESIZE_LARGE, kMaxSize);
  set(CURLOPT_WRITEFUNCTION, Append);
  set(CURLOPT_WRITEDATA, &body);
  set(CURLOPT_NOPROGRESS, Long{0});
  set(CURLOPT_XFERINFOFUNCTION, ShouldStop);
  set(CURLOPT_XFERINFODATA, &stop);
  if (result == CURLE_OK) result = PQSIGN_CURL(curl_easy_perform)(curl.get());

  Long code = 0;
  if (result == CURLE_OK) {
    result = PQSIGN_CURL(curl_easy_getinfo)(curl.get(), CURLINFO_RESPONSE_CODE,
                                            &code);
  }
  if (code == 200) return body;
  return absl::UnavailableError(absl::StrCat(
      absl::CHexEscape(url), ": ",
      result == CURLE_OK ? absl::StrCat("HTTP status ", code)
                         : PQSIGN_CURL(curl_easy_strerror)(result)));
}

std::string WithParameter(std::string url, std::string_view name,
                          std::string_view value) {
  absl::StrAppend(&url, url.find('?') == std::string::npos ? "?" : "&", name,
                  "=");
  for (const unsigned char c : value) {
    url += absl::ascii_isalnum(c)
               ? std::string(1, static_cast<char>(c))
               : absl::StrCat("%", absl::Hex(c, absl::kZeroPad2));
  }
  return url;
}

}  // namespace pqsign
