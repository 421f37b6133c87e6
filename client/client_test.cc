// The client library against the real daemon.

#include "client/client.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "common/limits.h"
#include "core/message.h"
#include "core/signature.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace pqsign {
namespace {

using ::testing::HasSubstr;

class ClientTest : public testing::Test {
 protected:
  void SetUp() override {
    // Bazel's folder for tests has too long a path for a socket.
    ASSERT_NE(mkdtemp(home_.data()), nullptr);
    const std::string socket = home_ + "/a %41?#.sock";
    ASSERT_NO_FATAL_FAILURE(
        Spawn({"server/pqsignd", "--socket", socket, "--data-dir",
               home_ + "/data", "--seal-key-file", home_ + "/seal.key",
               "--metrics-address", "127.0.0.1:0"}));
    options_.address = "unix:" + socket;
    while (!(client_ = Client::Create(options_))->CheckHealth().ok()) {
      ASSERT_EQ(waitpid(daemon_, nullptr, WNOHANG), 0) << "the daemon ended";
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    key_ = MakeKey("key");
    header_.set_key("key");
  }

  void TearDown() override {
    if (daemon_ > 0 && kill(daemon_, SIGKILL) == 0)
      waitpid(daemon_, nullptr, 0);
    std::filesystem::remove_all(home_);
  }

  void Spawn(std::vector<std::string> command) {
    std::vector<char*> argv;
    argv.reserve(command.size() + 1);
    for (std::string& word : command) argv.push_back(word.data());
    argv.push_back(nullptr);
    ASSERT_EQ(
        posix_spawn(&daemon_, argv[0], nullptr, nullptr, argv.data(), environ),
        0);
  }

  v1::Key MakeKey(const std::string& name) const {
    v1::KeyGenRequest request;
    request.set_name(name);
    return client_->KeyGen(request).value();
  }

  bool Verifies(const std::string& message,
                const v1::SignResponse& response) const {
    return Verify(ToVerifyingKey(key_).value(),
                  *Message::Pure(AsBytes(message)),
                  AsBytes(response.signature()));
  }

  static v1::SignRequest SignRequest(const std::string& message) {
    v1::SignRequest request;
    request.set_key("key");
    request.set_message(message);
    return request;
  }

  std::string home_ = "/tmp/pqsign-XXXXXX";
  pid_t daemon_ = 0;
  ConnectionOptions options_;
  absl::StatusOr<Client> client_;
  v1::Key key_;
  v1::SignChunkedRequest::Header header_;
};

TEST_F(ClientTest, ListsKeysAcrossPages) {
  std::vector<std::string> expected = {"key"};
  for (int i = 0; i < kMaxPageSize; ++i) {
    expected.push_back(MakeKey(absl::StrCat("more", 1000 + i)).name());
  }
  std::vector<std::string> names;
  EXPECT_EQ(client_->ListKeys(
                [&](const v1::Key& key) { names.push_back(key.name()); }),
            absl::OkStatus());
  EXPECT_EQ(names, expected);
}

TEST_F(ClientTest, SignsAndVerifiesAcrossBatchesInOrder) {
  constexpr size_t kCount = 2 * kMaxBatchSize + 1;
  constexpr size_t kBad = kMaxBatchSize + 7;
  std::vector<v1::SignRequest> requests;
  requests.reserve(kCount);
  for (size_t i = 0; i < kCount; ++i) {
    requests.push_back(SignRequest(absl::StrCat(i)));
  }
  requests[kBad].set_key("missing");
  auto signatures = client_->SignAll(requests);
  ASSERT_EQ(signatures.size(), kCount);
  EXPECT_TRUE(absl::IsNotFound(signatures[kBad].status()));
  signatures[kBad] = signatures[0];

  std::vector<v1::VerifyRequest> checks(kCount);
  for (size_t i = 0; i < kCount; ++i) {
    checks[i].set_key("key");
    checks[i].set_message(requests[i].message());
    checks[i].set_signature(signatures[i].value().signature());
  }
  const auto verdicts = client_->VerifyAll(checks);
  ASSERT_EQ(verdicts.size(), kCount);
  for (size_t i = 0; i < kCount; ++i) {
    EXPECT_EQ(verdicts[i].value().valid(), i != kBad) << i;
  }
}

TEST_F(ClientTest, SplitsBatchesBySize) {
  const std::string message(kMaxMessageSize, 'm');
  const auto results = client_->SignAll(std::vector(3, SignRequest(message)));
  ASSERT_EQ(results.size(), 3);
  for (const auto& result : results) {
    EXPECT_TRUE(Verifies(message, result.value()));
  }
}

TEST_F(ClientTest, UploadsPiecesOfAnySize) {
  std::mt19937 random(1);
  for (int pieces = 0; pieces < 8; ++pieces) {
    std::string message;
    const auto response = client_->SignChunked(header_, [&](Client::Sink sink) {
      absl::Status status;
      for (int i = 0; i < pieces; ++i) {
        const std::string piece(
            i == 6 ? kMaxMessageSize + 1 : random() % 600000,
            static_cast<char>(random()));
        message += piece;
        status.Update(sink(AsBytes(piece)));
      }
      return status;
    });
    EXPECT_TRUE(Verifies(message, response.value())) << pieces;
  }
}

TEST_F(ClientTest, AFailedSourceSignsNothing) {
  const auto response = client_->SignChunked(header_, [](Client::Sink sink) {
    EXPECT_EQ(sink(AsBytes("half")), absl::OkStatus());
    return absl::DataLossError("unreadable");
  });
  EXPECT_TRUE(absl::IsDataLoss(response.status())) << response.status();
}

TEST_F(ClientTest, ARefusedUploadStopsItsSourceAndGivesTheCause) {
  header_.set_key("missing");
  const auto response = client_->SignChunked(header_, [](Client::Sink sink) {
    absl::Status status;
    while (status.ok()) status = sink(AsBytes("endless"));
    return status;
  });
  EXPECT_TRUE(absl::IsNotFound(response.status())) << response.status();
}

TEST_F(ClientTest, GivesUpAtTheDeadline) {
  ASSERT_EQ(kill(daemon_, SIGSTOP), 0);
  ASSERT_EQ(waitpid(daemon_, nullptr, WUNTRACED), daemon_);
  options_.timeout = std::chrono::milliseconds(50);
  const auto results =
      Client::Create(options_)->SignAll(std::vector(600, SignRequest("")));
  ASSERT_EQ(results.size(), 600);
  EXPECT_TRUE(absl::IsDeadlineExceeded(results.back().status()));
  EXPECT_THAT(results.back().status().message(), HasSubstr("within 0.05 s"));
}

}  // namespace
}  // namespace pqsign
