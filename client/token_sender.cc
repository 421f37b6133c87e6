#include "client/token_sender.h"

#include <chrono>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <system_error>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "common/bearer.h"
#include "common/input_file.h"

namespace pqsign {
namespace {

namespace rpc = grpc::experimental;
using Clock = std::chrono::steady_clock;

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
  TokenSender(std::string token, std::string file)
      : file_(std::move(file)), token_(std::move(token)) {}

  rpc::Interceptor* CreateClientInterceptor(rpc::ClientRpcInfo*) override {
    const std::scoped_lock lock(mutex_);
    if (!file_.empty() && Clock::now() - read_ > std::chrono::seconds(1)) {
      read_ = Clock::now();
      token_ = ReadTokenFile(file_).value_or(token_);
    }
    return new AddHeader(absl::StrCat(kBearerPrefix, token_));
  }

 private:
  const std::string file_;
  std::mutex mutex_;
  std::string token_;
  Clock::time_point read_ = Clock::now();
};

}  // namespace

absl::StatusOr<std::unique_ptr<rpc::ClientInterceptorFactoryInterface>>
NewTokenSender(const ConnectionOptions& options) {
  const std::string& file = options.token_file;
  if (file == kStandardStream) {
    return absl::InvalidArgumentError(
        "a token cannot come from standard input, which is for messages");
  }
  ABSL_ASSIGN_OR_RETURN(std::string token, file.empty()
                                               ? CleanToken(options.token)
                                               : ReadTokenFile(file));
  std::error_code ignored;
  const bool again = std::filesystem::is_regular_file(file, ignored);
  return std::make_unique<TokenSender>(std::move(token), again ? file : "");
}

}  // namespace pqsign
