#include "client/cli/replicas.h"

#include <cstddef>
#include <future>
#include <set>
#include <string>
#include <utility>
#include <vector>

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

}  // namespace pqsign
