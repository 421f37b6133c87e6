#include "client/token_sender.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <system_error>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "client/job_token.h"
#include "common/bearer.h"
#include "common/input_file.h"

namespace pqsign {
namespace {

namespace rpc = grpc::experimental;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kRetryAfter(1);
constexpr int kFirstAttempts = 3;
constexpr std::chrono::duration<double> kLongestRenewal(2);

class AddHeader final : public rpc::Interceptor {
 public:
  explicit AddHeader(std::string value) : value_(std::move(value)) {}

  void Intercept(rpc::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(
            rpc::InterceptionHookPoints::PRE_SEND_INITIAL_METADATA)) {
      batch->GetSendInitialMetadata()->emplace("authorization",
                                               std::move(value_));
    }
    batch->Proceed();
  }

 private:
  std::string value_;
};

class TokenSender final : public rpc::ClientInterceptorFactoryInterface {
 public:
  using Source = std::function<absl::StatusOr<FreshToken>()>;

  TokenSender(FreshToken first, Source source)
      : source_(std::move(source)), token_(std::move(first)) {}

  rpc::Interceptor* CreateClientInterceptor(rpc::ClientRpcInfo*) override {
    const std::scoped_lock lock(mutex_);
    if (Clock::now() - renewed_ > token_.renew_after) {
      token_ = source_().value_or(FreshToken{token_.text, kRetryAfter});
      renewed_ = Clock::now();
    }
    return new AddHeader(absl::StrCat(kBearerPrefix, token_.text));
  }

 private:
  const Source source_;
  std::mutex mutex_;
  FreshToken token_;
  Clock::time_point renewed_ = Clock::now();
};

absl::StatusOr<FreshToken> GetToken(const ConnectionOptions& options,
                                    Patience patience) {
  const std::string& file = options.token_file;
  if (file.empty() && options.token.empty()) {
    return FetchJobToken(options.audience, patience);
  }
  if (file == kStandardStream) {
    return absl::InvalidArgumentError(
        "a token cannot come from standard input, which is for messages");
  }
  ABSL_ASSIGN_OR_RETURN(std::string token, file.empty()
                                               ? CleanToken(options.token)
                                               : ReadTokenFile(file));
  std::error_code ignored;
  return FreshToken{std::move(token),
                    std::filesystem::is_regular_file(file, ignored)
                        ? std::chrono::seconds(1)
                        : Clock::duration::max()};
}

}  // namespace

absl::StatusOr<std::shared_ptr<rpc::ClientInterceptorFactoryInterface>>
NewTokenSender(const ConnectionOptions& options) {
  ABSL_ASSIGN_OR_RETURN(FreshToken first,
                        GetToken(options, {kFirstAttempts, options.timeout}));
  // Renewing spends a call's own time, and the old token may well still do.
  const Patience brief = {1, std::min(options.timeout / 4, kLongestRenewal)};
  return std::make_shared<TokenSender>(
      std::move(first), [options, brief] { return GetToken(options, brief); });
}

}  // namespace pqsign
