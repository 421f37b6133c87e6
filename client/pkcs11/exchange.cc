#include "client/pkcs11/exchange.h"

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "client/pkcs11/token.h"

namespace pqsign::pkcs11 {

CK_RV Exchange::Append(std::string_view part) {
  while (unsent_.size() + part.size() > kMaxPiece) {
    const size_t room = kMaxPiece - unsent_.size();
    if (!Flush(part.substr(0, room), /*more=*/true)) return CKR_DEVICE_ERROR;
    part.remove_prefix(room);
  }
  unsent_ += part;
  return CKR_OK;
}

Exchange::Answer Exchange::Finish(std::string_view signature) {
  Answer answer;
  if (!Flush(signature, /*more=*/false)) return answer;
  Reply reply;
  while (const auto body = line_->Receive(reply)) {
    if (reply.more) {
      answer.keys.push_back({reply.key, std::string(*body)});
      continue;
    }
    answer.result = reply.result;
    answer.signature = *body;
    TheToken().GiveBack(*std::exchange(line_, std::nullopt));
    break;
  }
  return answer;
}

bool Exchange::Flush(std::string_view end, bool more) {
  if (!line_) line_ = TheToken().BorrowLine();
  request_.more = more;
  const bool sent = line_ && line_->Send(request_, unsent_, end);
  unsent_.clear();
  return sent;
}

}  // namespace pqsign::pkcs11
