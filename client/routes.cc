#include "client/routes.h"

#include <algorithm>
#include <chrono>
#include <memory>

#include "client/retry_policy.h"

namespace pqsign {
namespace {

using Clock = std::chrono::system_clock;

// After this, the direct channel connects too. Or a caller would wait for each
// in turn to find that nobody answers.
constexpr std::chrono::milliseconds kHeadStart(500);

// Waits until the channel is up, or has failed, or `deadline` has come.
grpc_connectivity_state Settle(grpc::Channel& channel,
                               Clock::time_point deadline) {
  grpc_connectivity_state state = channel.GetState(/*try_to_connect=*/true);
  while ((state == GRPC_CHANNEL_IDLE || state == GRPC_CHANNEL_CONNECTING) &&
         channel.WaitForStateChange(state, deadline)) {
    state = channel.GetState(/*try_to_connect=*/true);
  }
  return state;
}

}  // namespace

Route::Route(const std::shared_ptr<grpc::Channel>& opened)
    : channel(opened),
      stubs(grpc::health::v1::Health::NewStub(opened),
            v1::KeyService::NewStub(opened),
            v1::SigningService::NewStub(opened),
            v1::KemService::NewStub(opened), v1::SealService::NewStub(opened)) {
}

Routes::Routes(const Dialer& dialer) : direct_(dialer.Open(RetryArguments())) {
  if (dialer.address().MayBeSeveral()) {
    balanced_.emplace(dialer.Open(BalancingArguments(OnOverload::kRetry)));
  }
}

const Route& Routes::Choose(Clock::time_point deadline) const {
  if (!balanced_) return direct_;
  grpc::Channel& replicas = *balanced_->channel;
  if (Settle(replicas, std::min(deadline, Clock::now() + kHeadStart)) ==
      GRPC_CHANNEL_READY) {
    return *balanced_;
  }
  direct_.channel->GetState(/*try_to_connect=*/true);
  return Settle(replicas, deadline) == GRPC_CHANNEL_READY ? *balanced_
                                                          : direct_;
}

}  // namespace pqsign
