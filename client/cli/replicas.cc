#include "client/cli/replicas.h"

#include <algorithm>
#include <cstddef>
#include <future>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"

namespace pqsign {

absl::StatusOr<std::vector<Replica>> AskReplicas(
    const ConnectionOptions& daemon, decltype(&Client::GetSeal) call) {
  ABSL_ASSIGN_OR_RETURN(const Client all, Client::Create(daemon));
  const std::vector<Client> clients = all.Replicas();
  std::vector<std::future<absl::StatusOr<v1::SealStatus>>> answers;
  answers.reserve(clients.size());
  for (const Client& client : clients) {
    answers.push_back(std::async(std::launch::async, call, client));
  }
  std::vector<Replica> replicas;
  std::set<std::string> transport_keys;  // Two addresses may reach one process.
  for (size_t i = 0; i < clients.size(); ++i) {
    absl::StatusOr<v1::SealStatus> seal = answers[i].get();
    if (!seal.ok() || transport_keys.insert(seal->transport_key()).second) {
      replicas.push_back({clients[i], std::move(seal)});
    }
  }
  return replicas;
}

absl::StatusOr<Replica> FindUnsealed(const ConnectionOptions& daemon) {
  ABSL_ASSIGN_OR_RETURN(std::vector<Replica> replicas, AskReplicas(daemon));
  const absl::Status first_answer = replicas.front().seal.status();
  std::erase_if(replicas, [](const Replica& one) { return !one.seal.ok(); });
  if (replicas.empty()) return first_answer;
  std::erase_if(replicas,
                [](const Replica& one) { return one.seal->sealed(); });
  if (replicas.empty()) {
    return absl::UnavailableError(
        "the daemon is sealed: run `pqsign unseal` first");
  }
  // The last needs no check, as there is no other to take.
  return *std::ranges::find_if(
      replicas.begin(), replicas.end() - 1,
      [](const Replica& one) { return one.client.CheckHealth().ok(); });
}

}  // namespace pqsign
