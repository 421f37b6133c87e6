#include "tests/fuzz/live_daemon.h"

#include <pthread.h>
#include <sys/prctl.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

#include "absl/log/check.h"
#include "absl/log/globals.h"
#include "absl/strings/str_cat.h"
#include "formats/seal_key.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/generic/generic_stub.h"
#include "server/config/config.h"
#include "server/daemon.h"
#include "server/system/files.h"

namespace pqsign::fuzz {

LiveDaemon::LiveDaemon() {
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  Config config;
  config.data_dir = folder_ / "data";
  config.seal_key_file = folder_ / "seal.key";
  config.socket = folder_ / "run/socket";
  config.policy = folder_ / "policy.yaml";
  config.metrics_address.reset();
  config.allow_experimental = true;
  config.workers = 1;
  config.key_cache_size = 16;  // So that keys also come from the store.

  auto key = kSealKey;
  std::array<uint8_t, kSealKeyTextSize> text;
  FormatSealKey(key, text);
  CHECK_OK(CreateFile(config.seal_key_file, text));

  // The sandbox covers that thread and those that it starts, but not this one.
  thread_ = std::thread([config] { QCHECK_OK(RunDaemon(config)); });
  while (!std::filesystem::exists(config.socket)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  PCHECK(prctl(PR_SET_DUMPABLE, 1) == 0);  // LeakSanitizer traces its process.
  channel_ = grpc::CreateChannel("unix:" + config.socket.string(),
                                 grpc::InsecureChannelCredentials());
  CHECK(channel_->WaitForConnected(std::chrono::system_clock::now() +
                                   std::chrono::minutes(1)));
}

LiveDaemon::~LiveDaemon() {
  channel_.reset();
  pthread_kill(thread_.native_handle(), SIGINT);
  thread_.join();
}

absl::StatusOr<LiveDaemon::Messages> LiveDaemon::Call(
    const google::protobuf::MethodDescriptor& method,
    const Messages& requests) const {
  grpc::CompletionQueue queue;
  const auto done = [&queue] {
    void* tag = nullptr;
    bool ok = false;
    return queue.Next(&tag, &ok) && ok;
  };
  grpc::ClientContext context;
  const auto call = grpc::GenericStub(channel_).PrepareCall(
      &context,
      absl::StrCat("/", method.service()->full_name(), "/", method.name()),
      &queue);
  call->StartCall(&queue);
  CHECK(done());
  for (const std::string& request : requests) {
    const grpc::Slice slice(request);
    call->Write(grpc::ByteBuffer(&slice, 1), &queue);
    if (!done()) break;
  }
  call->WritesDone(&queue);
  done();

  Messages replies;
  for (grpc::ByteBuffer reply; call->Read(&reply, &queue), done();) {
    grpc::Slice bytes;
    CHECK(reply.DumpToSingleSlice(&bytes).ok());
    replies.emplace_back(bytes.begin(), bytes.end());
  }
  grpc::Status status;
  call->Finish(&status, &queue);
  CHECK(done());
  if (status.ok()) return replies;
  return absl::Status(static_cast<absl::StatusCode>(status.error_code()),
                      status.error_message());
}

}  // namespace pqsign::fuzz
